# shellcheck shell=bash
# A stand-in for the SRTM tile: 1,201 by 1,201 big-endian metres, in ridges.
karst run -e 'local row = {}
  for x = 0, 1200 do row[x + 1] = string.pack(">i2", 1000 + math.floor(300 * math.sin(x / 20))) end
  assert(io.open("N42E001.hgt", "wb")):write(table.concat(row):rep(1201)):close()'
