#!/bin/sh
# Runs etl.py and the target for three syncs, in a temporary job folder. The target knows dollars from the second on.
set -eu
example=$(cd "$(dirname "$0")" && pwd)
job=$(mktemp -d)
trap 'rm -rf "$job"' EXIT
cd "$job"
cp "$example/catalog.json" .

run_sync() {
    echo "sync $1"
    rm -rf sync-output etl-output
    cp -R "$example/sync-$1" sync-output
    python "$example/etl.py"
    shift
    python "$example/target.py" "$@" < etl-output/data.singer
}

run_sync 1 EUR
run_sync 2 EUR USD
run_sync 3 EUR USD
