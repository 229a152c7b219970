# shellcheck shell=bash
karst new --size 33 -o world.karst
karst export world.karst -o mountains.raw
