#include <optional>
#include <utility>

#include "hql/parse/fault.h"
#include "hql/statements/load_lines.h"
#include "hql/statements/statements.h"

namespace colonnade::hql {
namespace {

std::string_view FirstLine(const Chunk& chunk) {
  return chunk.text().substr(0, chunk.text().find('\n'));
}

void DropFirstLine(Chunk& chunk) {
  const size_t length = FirstLine(chunk).size() + 1;
  chunk.bytes = {chunk.bytes, chunk.bytes.get() + length};
  chunk.size -= length;
  ++chunk.first_line;
}

// Begins at the first line that is not blank, or is empty if there is none.
Chunk FirstChunk(ChunkReader& reader, const TextFormat& format) {
  while (std::optional<Chunk> chunk = reader.Next()) {
    for (; chunk->size > 0; DropFirstLine(*chunk)) {
      if (!IsBlank(FirstLine(*chunk), format)) return *chunk;
    }
  }
  return {.bytes = nullptr, .first_line = reader.next_line()};
}

ChunkReader Open(const std::string& path, Host& host) {
  try {
    return ChunkReader(host.OpenInput(path));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    throw HqlError(Fault::kBadCommand, error.what());
  }
}

}  // namespace

void Run(const Load& load, Context& context) {
  const std::shared_ptr<WideTable> table =
      load.into_file ? nullptr : context.OpenTable(load.target);
  ChunkReader reader = Open(load.file, context.host);
  Chunk first = FirstChunk(reader, load.format);

  std::optional<ChunkReader> header_reader;
  if (load.header_file) header_reader.emplace(Open(*load.header_file, context.host));
  const Chunk header = header_reader ? FirstChunk(*header_reader, load.format) : first;
  const FileLine header_place{(header_reader ? *header_reader : reader).file().name(),
                              header.first_line};
  if (header.size == 0 && header_reader)
    Refuse(Fault::kBadCommand, "{} is empty", header_place.file);
  const LoadLayout layout =
      header.size > 0 ? LayoutOf(FirstLine(header), load, header_place) : LoadLayout();
  if (!header_reader && !layout.header.empty()) DropFirstLine(first);

  const std::unique_ptr<LoadTarget> target =
      table
          ? TableTarget(table, context.cancel)
          : FileTarget(context.host.CreateOutput(load.target), layout.timestamp_field.has_value());
  const LineLoader loader(load, layout, header_place, reader.file().name(), *target, context.zone);
  LoadReport report(context.host, reader.file().stored_bytes(), first.first_line);
  const auto load_chunk = [&](const Chunk& chunk) { report.Add(loader.LoadChunk(chunk)); };
  try {
    if (first.size > 0) load_chunk(first);
    if (target->needs_order()) {
      while (const std::optional<Chunk> chunk = reader.Next()) {
        context.cancel.ThrowIfCancelled();
        load_chunk(*chunk);
        report.ShowProgress(reader.file().fraction_read());
      }
    } else {
      reader.ForEach({context.instance.resources(), context.instance.duck(), context.cancel},
                     load_chunk, [&](double fraction) { report.ShowProgress(fraction); });
    }
    target->Commit();
  } catch (const Error&) {
    report.Abandon();
    throw;
  }
  report.Finish(table != nullptr);
}

}  // namespace colonnade::hql
