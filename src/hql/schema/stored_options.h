#pragma once

// HQL's options in a TableSchema. Each level's OptionMap records those given for it, under keys
// such as `hql.TTL`. What a family really does is in its fields, which other front ends change too.

#include "cells/schema.h"
#include "hql/parse/options.h"

namespace colonnade::hql {

Options GivenOptions(const OptionMap& stored);
// Replaces HQL's options, and leaves the others.
void StoreOptions(const Options& options, OptionMap& stored);

// The family options given for `family`, or else for its group, or else for the table.
Options InheritedOptions(const TableSchema& schema, const FamilySchema& family);

// Those that are set or inherited.
Options OptionsInForce(const TableSchema& schema, const FamilySchema& family);
Options OptionsInForce(const TableSchema& schema, const AccessGroup& group);

}  // namespace colonnade::hql
