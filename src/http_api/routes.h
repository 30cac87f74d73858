#pragma once

// Each function adds some of the operations of openapi.json. What they are given must outlive the
// router's use.

#include "service/held.h"
#include "service/router.h"
#include "service/service.h"

namespace colonnade::http_api {

class ScriptSession;
struct ScriptRequest;
struct Upload;

void AddScriptRoutes(Router& router, Service& service, Held<ScriptSession>& sessions,
                     Held<ScriptRequest>& downloads);
void AddCatalogRoutes(Router& router, Service& service);
void AddRowRoutes(Router& router, Service& service);
void AddUploadRoutes(Router& router, Service& service, Held<Upload>& uploads);
void AddSavedQueryRoutes(Router& router, Service& service);
void AddSampleRoute(Router& router, Service& service);
void AddLoginRoutes(Router& router, Service& service);
void AddStatusRoutes(Router& router, Service& service);

// The wide table that a path names by its first two parameters. Throws kDenied or kNotFound.
std::shared_ptr<WideTable> WideTableAt(const HttpCall& call, Service& service, Right right);

}  // namespace colonnade::http_api
