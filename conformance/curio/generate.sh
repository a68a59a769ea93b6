#!/usr/bin/env bash
# Writes stubs/ from the .proto, with the generators that go.mod pins.
set -euo pipefail
cd "$(dirname "$0")"

options='paths=source_relative,Mcuzk/v1/proving.proto=curio-client/stubs/cuzk/v1'
mkdir -p stubs
for generator in go go-grpc; do
    protoc --proto_path ../../proto --plugin "protoc-gen-$generator=$(go tool -n "protoc-gen-$generator")" \
        "--${generator}_out=$options:stubs" cuzk/v1/proving.proto
done
