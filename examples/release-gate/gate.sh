#!/usr/bin/env bash
# Audits the checkpoint that the endpoint in audit.yaml is serving. Then:
#   gate.sh check CHECKPOINT    compares it with baseline/, into gate.md and gate.json
#   gate.sh accept CHECKPOINT   makes it the new baseline/, for you to commit
set -euo pipefail

if [[ $# -ne 2 || ! $1 =~ ^(check|accept)$ || ! -d $2 ]]; then
  echo "usage: gate.sh check|accept CHECKPOINT_FOLDER" >&2
  exit 2
fi

# An endpoint serves every checkpoint under one id, so only `revision` tells their answers apart.
revision=$(cd "$2" && find -L . -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum |
  sha256sum | cut -c 1-16)

cd "$(dirname "$0")"
rm -f gate.md gate.json
sed "s/CHECKPOINT_HASH/$revision/" audit.yaml >pinned.yaml
# An incomplete audit (exit 3) is no baseline, but `compare` can say what it lacks.
polaudit run pinned.yaml --out "results/$revision" --yes || {
  code=$?
  [[ $1 == check && $code == 3 ]] || exit $code
}

if [[ $1 == accept ]]; then
  polaudit export "results/$revision" --out baseline
else
  polaudit compare baseline "results/$revision" --margin 5 --markdown gate.md --json gate.json
fi
