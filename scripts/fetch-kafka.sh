#!/bin/sh
# Fetches Apache Kafka's own jars into .tools/kafka. Needs Maven and Java 17 or later.
set -eu

scripts=$(cd "$(dirname "$0")" && pwd)
target=${POLAUDIT_TOOLS:-$(dirname "$scripts")/.tools}/kafka

# The copy of the list is written last, so it marks a complete, current download.
cmp -s "$scripts/kafka-pom.xml" "$target/pom.xml" && exit 0

if ! command -v mvn >/dev/null; then
    echo "Kafka is fetched with Maven. Install it: apt-get install maven default-jre-headless" >&2
    exit 2
fi

echo "Fetching Apache Kafka into $target" >&2
rm -rf "$target"
mvn --batch-mode --quiet --strict-checksums --file "$scripts/kafka-pom.xml" \
    org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies \
    -DoutputDirectory="$target"
cp "$scripts/kafka-pom.xml" "$target/pom.xml"
