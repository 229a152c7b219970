# shellcheck shell=bash
karst new --size 66 -o hill.karst
