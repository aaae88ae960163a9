# Usage: headers.sh alone|together BACKENDS COMPILER [FLAG]...
#
#   alone      Compiles each header with nothing before it but what it includes itself.
#   together   Compiles all of them in one unit, and links two copies of it into a program.
#
# BACKENDS names the back ends whose headers the compiler can find, such as cpu,cuda.
source "$(dirname "$0")/support.sh"

mode=$1 backends=$2
shift 2
driver=("$@")
compile=("$@" -std=c++20 "-I$root/include")
suffix=cpp
[[ $1 != *nvcc* ]] || suffix=cu

headers=()
while read -r header; do
  if [[ ! $header =~ ^(backend/)?(cuda|sycl|hip)[./] || $backends == *"${BASH_REMATCH[2]}"* ]]; then
    headers+=("$header")
  fi
done < <(find "$root/include/larder" -type f -printf '%P\n' | sort)
[[ ${#headers[@]} -gt 0 ]] || fail "there are no headers"
cd "$work"

together() {
  printf '#include <larder/%s>\n' "${headers[@]}" >"all.$suffix"
  echo '__attribute__((weak)) int main() {}' >>"all.$suffix"
  "${compile[@]}" -c "all.$suffix" -o first.o
  cp first.o second.o
  "${driver[@]}" first.o second.o -o program
}

# Nearly all of the time goes on other people's headers. But where B includes A anyway, one unit of A
# and then B tries both: A comes first, and B sees only what it would have seen. So each unit is a
# chain of headers, and starts where it can from one of these bases, precompiled. nvcc cannot
# precompile, and icpx 2025.3 crashes on reading a header that it precompiled for a device.
bases=(layout/view.hpp runtime/device.hpp pointer/ptr.hpp platform/host_thread.hpp core/sizes.hpp)
[[ ${driver[*]} != *nvcc* && ${driver[*]} != *-fsycl* ]] || bases=()

# reaches[header]: it and all that it includes, up to the first conditional of each file.
# base_of[header]: the first base among those.
declare -A reaches base_of
follow_includes() {
  [[ ! -v reaches[$1] ]] || return 0
  reaches[$1]=" $1 "
  local included base
  for included in $(sed -n '/^#if/q; s/^#include <larder\/\(.*\)>.*/\1/p' "$root/include/larder/$1"); do
    follow_includes "$included"
    reaches[$1]+=${reaches[$included]}
  done
  base_of[$1]=
  for base in "${bases[@]}"; do
    [[ -n ${base_of[$1]} || ${reaches[$1]} != *" $base "* ]] || base_of[$1]=$base
  done
}

compile_chain() {
  local flags=(-fsyntax-only) base=${base_of[$1]}
  [[ $suffix != cu ]] || flags=(-c)
  if [[ -n $base ]]; then
    local file=${base//\//_}
    if [[ ! -e $file ]]; then
      echo "#include <larder/$base>" >"$file"
      "${compile[@]}" -x c++-header "$file" -o "$file.gch"
    fi
    flags+=(-include "$file")
  fi
  printf '#include <larder/%s>\n' "$@" "$@" >"chain.$suffix" # Twice, to try the guards.
  "${compile[@]}" "${flags[@]}" "chain.$suffix"
}

alone() {
  local header left rest chain broken=0
  for header in "${headers[@]}"; do
    follow_includes "$header"
  done
  # In this order a header comes before all that it includes.
  mapfile -t left < <(for header in "${headers[@]}"; do
    echo "${#reaches[$header]} $header"
  done | sort -rn | cut -d' ' -f2)

  while [[ ${#left[@]} -gt 0 ]]; do
    chain=("${left[0]}") rest=()
    for header in "${left[@]:1}"; do
      if [[ ${reaches[${chain[0]}]} == *" $header "* &&
        ${base_of[$header]} == "${base_of[${chain[0]}]}" ]]; then
        chain=("$header" "${chain[@]}")
      else
        rest+=("$header")
      fi
    done
    compile_chain "${chain[@]}" || broken=1
    left=("${rest[@]}")
  done
  [[ $broken -eq 0 ]] || fail "the headers named above do not compile alone"
}

"$mode"
echo "${#headers[@]} headers pass $mode under ${driver[*]}"
