# shellcheck shell=bash
karst new --preset hills --size 257 -o source.karst
karst export source.karst -o island.png --tile 129
