#!/bin/sh
# Installs the programs that check the chart and the compose file into .tools/bin.
set -eu

packages="kubernetes-helm=4.2.0 kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
docker-compose=5.5.1"

scripts=$(cd "$(dirname "$0")" && pwd)
tools=${POLAUDIT_TOOLS:-$(dirname "$scripts")/.tools}
target=$tools/cluster

# The list is written last, so it marks a complete, current installation.
[ "$(cat "$target/packages" 2>/dev/null)" = "$packages" ] && exit 0

if ! command -v micromamba >/dev/null; then
    echo "These tools come from conda-forge. Install micromamba, or put helm, kube-apiserver," \
        "kubectl, etcd and docker-compose on PATH yourself." >&2
    exit 2
fi

echo "Installing helm, kube-apiserver, kubectl, etcd and docker-compose into $tools/bin" >&2
rm -rf "$target"
# shellcheck disable=SC2086 # one word for each package
micromamba create --yes --quiet --prefix "$target" --override-channels --channel conda-forge $packages
mkdir -p "$tools/bin"
for program in helm kube-apiserver kubectl etcd docker-compose; do
    test -x "$target/bin/$program"
    ln -sf "../cluster/bin/$program" "$tools/bin/$program"
done
echo "$packages" >"$target/packages"
