#!/usr/bin/env bash
# Makes database.tar.xz. The argument is the `colonnade` program of release 0.1.0.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
program=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$program" hbase --db db -f "$here/wide.hbase"
TZ=UTC "$program" hql --db db -f "$here/pages.hql"
"$program" sql --db db -f "$here/tables.sql"
tar --create --xz --file "$here/database.tar.xz" --owner=0 --group=0 --numeric-owner db
