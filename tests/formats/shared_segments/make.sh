#!/usr/bin/env bash
# Makes database.tar.xz. The argument is a `colonnade` program that writes version 3 of manifests.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
program=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$program" sql --db db -f "$here/tables.sql"
tar --create --xz --file "$here/database.tar.xz" --owner=0 --group=0 --numeric-owner db
