// XPath 1.0. Nothing outside the text is read, and no entity that it declares is expanded.

#include <pugixml.hpp>

#include "base/error.h"
#include "expr/function_table.h"
#include "expr/prepared.h"
#include "types/nested.h"
#include "types/number.h"

namespace colonnade {
namespace {

using enum TypeId;

class XPath {
 public:
  explicit XPath(Text path) {
    if (path.empty()) return;
    try {
      query_ = pugi::xpath_query(std::string(path).c_str());
    } catch (const pugi::xpath_exception& error) {
      Fail(ErrorCode::kInvalid, "'{:.200}' is not an XPath expression: {}", path, error.what());
    }
  }

  const pugi::xpath_query& query() const { return query_; }

 private:
  pugi::xpath_query query_;
};

// Returns the query to run on `document`, which it loads, or nullptr if either is empty or bad.
const pugi::xpath_query* LoadXml(pugi::xml_document& document, Text xml, const XPath* path) {
  constexpr unsigned kKeepAll =
      pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_comments | pugi::parse_pi;
  if (path == nullptr || !path->query()) return nullptr;
  return document.load_buffer(xml.data(), xml.size(), kKeepAll, pugi::encoding_utf8)
             ? &path->query()
             : nullptr;
}

// `evaluate` takes a query and a document.
template <typename Evaluate>
ExprPtr BindXPathValue(Call& call, TypeId result, const Evaluate& evaluate) {
  return call.Map(
      result, {kString}, [paths = Prepared<XPath>(call, 1), evaluate](Text xml, Text path) {
        pugi::xml_document document;
        const pugi::xpath_query* query = LoadXml(document, xml, paths.Get(path));
        return query != nullptr ? std::optional(evaluate(*query, document)) : std::nullopt;
      });
}

template <TypeId kResult>
ExprPtr BindXPathNumber(Call& call) {
  return MakeCast(BindXPathValue(call, kDouble,
                                 [](const pugi::xpath_query& query, const pugi::xml_node& root) {
                                   return query.evaluate_number(root);
                                 }),
                  kResult);
}

ExprPtr BindXPathString(Call& call) {
  return BindXPathValue(call, kString,
                        [](const pugi::xpath_query& query, const pugi::xml_node& root) {
                          return query.evaluate_string(root);
                        });
}

ExprPtr BindXPathBoolean(Call& call) {
  return BindXPathValue(call, kBoolean,
                        [](const pugi::xpath_query& query, const pugi::xml_node& root) {
                          return query.evaluate_boolean(root);
                        });
}

ExprPtr BindXPathNodes(Call& call) {
  const Prepared<XPath> paths(call, 1);
  const auto selects_nodes = [](const pugi::xpath_query& query) {
    return query.return_type() == pugi::xpath_type_node_set;
  };
  if (paths.constant() != nullptr && paths.constant()->query() &&
      !selects_nodes(paths.constant()->query())) {
    Fail(ErrorCode::kInvalid,
         "`xpath` needs a path that selects nodes. Use xpath_string or its like");
  }
  return call.Write(Type::Array(kString), {kString}, [=](std::string& out, Text xml, Text path) {
    pugi::xml_document document;
    const pugi::xpath_query* query = LoadXml(document, xml, paths.Get(path));
    if (query == nullptr || !selects_nodes(*query)) return xml.empty() || path.empty();
    pugi::xpath_node_set nodes = query->evaluate_node_set(document);
    nodes.sort();
    for (const pugi::xpath_node& found : nodes) {
      if (found.attribute()) {
        AppendTextItem(out, found.attribute().value());
      } else if (found.node().type() > pugi::node_element) {
        AppendTextItem(out, found.node().value());
      }
    }
    return true;
  });
}

constexpr Function kXmlFunctions[] = {
    {"xpath", 2, 2, "xpath(xml, path)", "An array of the texts and attributes that a path selects",
     BindXPathNodes},
    {"xpath_string", 2, 2, "xpath_string(xml, path)",
     "The text of the first node that a path selects", BindXPathString},
    {"xpath_boolean", 2, 2, "xpath_boolean(xml, path)",
     "Whether an expression holds, or selects a node", BindXPathBoolean},
    {"xpath_double xpath_number", 2, 2, "xpath_double(xml, path)",
     "An expression as a double, or NaN", BindXPathNumber<kDouble>},
    {"xpath_float", 2, 2, "xpath_float(xml, path)", "An expression as a float, or NaN",
     BindXPathNumber<kFloat>},
    {"xpath_long", 2, 2, "xpath_long(xml, path)", "An expression as a bigint, or 0",
     BindXPathNumber<kBigInt>},
    {"xpath_int", 2, 2, "xpath_int(xml, path)", "An expression as an int, or 0",
     BindXPathNumber<kInt>},
    {"xpath_short", 2, 2, "xpath_short(xml, path)", "An expression as a smallint, or 0",
     BindXPathNumber<kSmallInt>},
};

}  // namespace

std::span<const Function> XmlFunctions() { return kXmlFunctions; }

}  // namespace colonnade
