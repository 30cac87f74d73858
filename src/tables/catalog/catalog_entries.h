#pragma once

// The catalog lies in the store's root space, as one entry for each thing that has a name:
//
//   'D' database                  its comment and properties, or nothing
//   'W' database NUL name         a wide table's schema
//   'T' database NUL name         a SQL table or view. Temporary ones are not stored.
//   'S' name                      a snapshot: its table's name, its time and its schema
//   'g' word                      only with peers: the stamps of their copies
//
// Definitions are CBOR objects with a "version". CBOR, because names and comments need not be
// UTF-8. A field that a reader misses takes its default. Version 2 added views, locations and
// constraints, which a reader must not miss.

#include "store/store.h"
#include "tables/catalog/catalog.h"

namespace colonnade {

// Throws kUnsupported for a newer version.
CatalogEntries ReadEntries(const Store& store, const Snapshot* at = nullptr);
// The change that makes `stored` of `held`. It spares temporary tables.
CatalogEntries ChangeBetween(const CatalogEntries& held, const CatalogEntries& stored);
std::optional<TableSchema> ReadWideSchema(const Store& store, SpaceId log_space,
                                          const Snapshot& at);
// Deletes those that are nullptr.
void WriteEntries(const CatalogEntries& changed, WriteBatch& batch);

}  // namespace colonnade
