#include "base/version.h"
#include "python/bindings.h"
#include "python/exceptions.h"
#include "python/link.h"
#include "python/shared_databases.h"
#include "python/values.h"

NB_MODULE(_native, module) {
  using namespace colonnade::python;
  // Objects may be left for the end of the process, where CloseAll sees to them.
  nb::set_leak_warnings(false);
  Py_AtExit([] {
    Link::CloseAll();
    SkipInheritedThreadsAtExit();
  });
  WatchProcess();
  TranslateExceptions();
  PrepareToPython();
  PrepareFromPython();

  module.attr("version") = colonnade::Version();
  BindSql(module);
  BindWideTables(module);
  BindJsonRows(module);
}
