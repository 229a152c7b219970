# cmake -DHEADERS=FOLDER -DOUTPUT=FILE -P ListExports.cmake
# Writes a Windows module definition of the functions that FOLDER/karst/*.h mark with KARST_API.
file(GLOB headers ${HEADERS}/karst/*.h)
set(names "")
foreach(header ${headers})
  file(READ ${header} text)
  string(REGEX MATCHALL "\nKARST_API[^(;]*\\(" declarations "${text}")
  list(TRANSFORM declarations REPLACE "^.*[^a-z0-9_](karst_[a-z0-9_]+)\\($" "\\1")
  list(APPEND names ${declarations})
endforeach()
list(SORT names)
list(JOIN names "\n" names)
file(WRITE ${OUTPUT} "EXPORTS\n${names}\n")
