#!/usr/bin/env bash
# Makes database.tar.xz: a database, and a backup of it. The argument is the `colonnade` program of
# release 0.3.0.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
program=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export COLONNADE_DB=db TZ=UTC

"$program" hbase -f "$here/wide.hbase"
"$program" hql -f "$here/pages.hql"
"$program" sql -f "$here/tables.sql"
"$program" sql -e "ALTER TABLE logs ADD PARTITION (day = 2) LOCATION '$PWD/db/warehouse/elsewhere';
  INSERT INTO logs PARTITION (day = 2) VALUES ('stopped')"
# Enough cells for the row to be stored in chunks.
seq -f "put 'shop:items', 'long', 'g:%04g', 'x', 10" 1100 | "$program" hbase
"$program" sql -e "CREATE TABLE moment AS SELECT '$(date '+%F %T.%N')' AS before_changes;
  UPDATE stock SET amount = 9 WHERE id = 'a'; DELETE FROM stock WHERE id = 'b'"

for edition in 1 2; do
  printf 'Home\t%s\nHelp\t4\nShop\t9\n' "$edition" >views.tsv
  "$program" tablespace simple-generate -i views.tsv -o "out$edition" -tb site -t views \
    -s page:string,n:int -pby page -p 2 -idx page
  "$program" tablespace deploy -root "out$edition" -ts site
done

echo secret | "$program" user add ann --grant admin
echo hidden | "$program" user add bob --grant read:shop
"$program" serve --{hbase,thrift2,hive,rest,flight}-port=off --http-port=0 >addresses &
until grep -q ready addresses; do sleep 0.1; done
curl --fail --silent --user ann:secret -X PUT --json '{"language": "sql", "text": "SELECT 1"}' \
  "http://$(sed -n 's/^http //p' addresses)/api/v1/saved-queries/one"
kill %1
wait

"$program" backup backups
tar --create --xz --file "$here/database.tar.xz" --owner=0 --group=0 --numeric-owner db backups
