#!/bin/sh
# Put the GridLens in this folder into the desktop's application menu, for the current user.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/gridlens.desktop"
    printf 'Exec="%s/gridlens" %%f\nIcon=%s/gridlens.png\n' "$here" "$here"
} > "$data/applications/gridlens.desktop"
echo "Added $data/applications/gridlens.desktop"
