# Writes the commit that is checked out to HEADER. A source archive has none.
execute_process(COMMAND git describe --always --dirty --exclude=* OUTPUT_VARIABLE commit
  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(CONFIGURE OUTPUT ${HEADER} CONTENT "#define CUZK_COMMIT \"@commit@\"\n")
