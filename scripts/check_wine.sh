#!/usr/bin/env bash
# Use the Windows folder under Wine as a crew would, and then run the tests with its Python.
#
#   scripts/check_wine.sh dist/fieldsex-windows.zip            with all tests
#   scripts/check_wine.sh dist/fieldsex-windows.zip tests/tui  with these arguments for pytest
#
# Build the zip from this checkout with build_windows.py. The check needs a network, micromamba and uv (the `kit`
# extra), and these packages of Debian 12: wine wine64 gcc-mingw-w64-x86-64-win32 tmux unzip.
set -euo pipefail
archive=$(realpath "${1:?Name the zip that build_windows.py wrote.}")
shift
checkout=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)

export WINEPREFIX=$work/prefix WINEDEBUG=-all LANG=C.UTF-8 ORT_DISABLE_TELEMETRY=1
# Wine's own copies of the Visual C++ runtime are switched off, as on a laptop that lacks it.
runtime=msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait,vcruntime140,vcruntime140_1,vcomp140,concrt140
export WINEDLLOVERRIDES="mscoree=;mshtml=;winedbg.exe=d;ucrtbase=n,b;$runtime=n"
unset FIELDSEX_HOME PYTHONPATH
unzipped="$WINEPREFIX/drive_c/Fouilles d'été (2)"
folder=$unzipped/fieldsex-program
program=$folder/program
launcher="C:\\Fouilles d'été (2)\\fieldsex-program\\fieldsex.bat"
documents=$work/home
seasons=$documents/fieldsex/Narde
stick=$work/stick

console() { tmux -u -S "$work/tmux" "$@"; }
finish() {
    console kill-server 2>/dev/null || true
    wineserver -k 2>/dev/null || true  # only the programs in $WINEPREFIX
    rm -rf "$work"
}
trap finish EXIT
fail() { echo "FAILED: $*" >&2; exit 1; }

# Wine links Documents to $HOME, so it gets one of its own. Its programs need a pipe, not a file, to write to.
windows() { HOME=$documents wine "$@" </dev/null 2>&1 | cat; }
fieldsex() { (cd "$seasons" && windows cmd /c call "$launcher" "$@"); }
expect() {
    local wanted=$1 said
    shift
    said=$("$@") || fail "$* ended with an error: $said"
    [[ $said == *"$wanted"* ]] || fail "$* did not say \"$wanted\": $said"
}
wait_until() {
    for _ in $(seq 120); do "$@" && return; sleep 0.5; done
    console capture-pane -p >&2 || true
    fail "waited a minute for: $*"
}
shows() { [[ $(console capture-pane -p) == *"$1"* ]]; }

set_up_wine() {
    mkdir -p "$documents" "$stick"
    windows wineboot -i >/dev/null
    windows winecfg -v win10
    ln -s "$stick" "$WINEPREFIX/dosdevices/e:"
    windows reg add 'HKLM\Software\Wine\Drives' /v e: /d floppy /f >/dev/null  # removable, as a stick is
    wineserver -w  # drives are read when Wine starts
    unzip -q "$archive" -d "$unzipped"
}

# These four gaps are Wine 8's, so they are filled here and not in the zip.
fill_wine_gaps() {
    # Its ucrtbase lacks crealf, which numpy needs.
    micromamba create --yes --quiet --root-prefix "$work/cache" --prefix "$work/ucrt" --platform win-64 \
        --override-channels --channel conda-forge ucrt
    cp "$work/ucrt/ucrtbase.dll" "$program"
    # It has no bcryptprimitives.dll, from which libraries written in Rust take random bytes.
    x86_64-w64-mingw32-gcc -shared -x c - -ladvapi32 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" <<'END'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
END
    # It aborts in the WMI queries of Python's platform module.
    rm "$program/DLLs/_wmi.pyd"
    # It lacks CopyFile2, which shutil.copy2 uses where it can.
    echo 'import _winapi; del _winapi.CopyFile2' >"$program/Lib/site-packages/sitecustomize.py"
}

# Wine's console garbles the drawing and loses Esc and F4. So only short texts are looked for, each task has its own
# run, and sync is found in the menu.
double_click() {
    rm -f "$work/status"
    HOME=$documents console new-session -d -x 100 -y 30 -c "$folder" "wine cmd /c fieldsex.bat; echo \$? >'$work/status'"
    wait_until shows "Try the demo"
}
open_recent_season() {
    double_click
    console send-keys Enter
    wait_until shows "1 burial"
}
quit_app() {
    sleep 5
    console send-keys C-q
    wait_until test -s "$work/status"
    [[ $(<"$work/status") == 0 ]] || fail "the app ended with an error"
}

check_recording() {
    double_click
    console send-keys Enter
    wait_until shows "Name"
    console send-keys Narde Enter
    wait_until shows "Site code"
    console send-keys NAR Enter europe Enter
    wait_until test -f "$seasons/season.db"
    sleep 3
    console send-keys C-n
    wait_until shows "New burial"
    console send-keys 112 Enter
    wait_until shows "Which rite"
    console send-keys cremation Enter
    sleep 3
    console send-keys "rad head L 19,8" Enter
    wait_until shows "Saved"
    quit_app
    expect '"burial": "112"' fieldsex sex --json
    expect '"n_measurements": 1' fieldsex sex --json
}

check_onnx() {
    printf 'grave,condition,maxh,maxb,maxt\n1,unburnt,44,46,21\n' >"$seasons/patella.csv"
    expect patella_stack fieldsex sex patella.csv --json
    # The shipped runtime must be what made that work.
    mv "$program/msvcp140.dll" "$work"
    if windows "$program/python.exe" -I -B -c "import onnxruntime" >/dev/null; then
        fail "onnxruntime loads without the folder's msvcp140.dll, so Wine's is not switched off"
    fi
    expect "unavailable, because onnxruntime cannot be loaded" fieldsex sex patella.csv --json
    mv "$work/msvcp140.dll" "$program"
}

check_sync() {
    open_recent_season
    console send-keys C-p
    sleep 3
    console send-keys sync Enter
    wait_until shows "Folder"
    console send-keys Enter  # the stick is offered
    wait_until test -f "$stick/fieldsex-catalogue.pdf"
    quit_app
    FIELDSEX_HOME='C:\second laptop' fieldsex sync 'E:\' --db second.db >/dev/null
    FIELDSEX_HOME='C:\second laptop' expect '"burial": "112"' fieldsex sex --json --db second.db
}

check_export() {
    open_recent_season
    console send-keys C-e
    wait_until shows "Paper"
    console send-keys Enter
    wait_until test -f "$seasons/catalogue.pdf"
    quit_app
    for name in catalogue.xlsx catalogue.csv; do
        expect "1 burial" fieldsex export "$name"
    done
    [[ $(head -c 4 "$seasons/catalogue.pdf") == %PDF ]] || fail "catalogue.pdf is not a PDF"
    grep -q '19\.8' "$seasons/catalogue.csv" || fail "catalogue.csv lacks the measurement"
    expect '"burial": "112"' fieldsex sex catalogue.xlsx --json
}

check_drop() {
    cp "$checkout/fieldsex/examples/graves.csv" "$stick/tombe è [1] & (2).csv"
    (cd "$folder" && expect Wrote windows cmd /c call "Drop a spreadsheet here.bat" 'E:\tombe è [1] & (2).csv')
    [[ -s "$stick/tombe è [1] & (2) sexed.xlsx" ]] || fail "no workbook appeared beside the spreadsheet"
}

check_folder_unchanged() {
    local written
    written=$(find "$folder" -type f -newer "$work/ready")
    [[ -z $written ]] || fail "files were written into the program's folder: $written"
}

run_tests() {
    local version
    version=$(windows "$program/python.exe" -I -c "import sysconfig; print(sysconfig.get_python_version(), end='')")
    cd "$checkout"
    uv pip install --quiet --system-certs --target "$program/Lib/site-packages" --only-binary :all: \
        --python-platform x86_64-pc-windows-msvc --python-version "$version" --constraints constraints.txt \
        --requirements pyproject.toml --extra test
    windows "$program/python.exe" -m pytest -q -p no:cacheprovider "$@"
}

set_up_wine
fill_wine_gaps
touch "$work/ready"
for check in recording onnx sync export drop folder_unchanged; do
    "check_$check"
    echo "ok: $check"
done
run_tests "$@"
