#!/bin/sh
# Fails if the library's inline PTX declares a register whose name a user's variable could have too.
# ptxas may confuse the two; names.cu shows that on a GPU.
set -eu
declarations=$(grep -rnoE '\.reg +\.[a-z0-9]+ [^;]*;' "$(dirname "$0")/../../include")
if echo "$declarations" | grep -E '(\.reg +\.[a-z0-9]+|,) +[^% ]'; then
  echo "a register's name must start with %%" >&2
  exit 1
fi
