"""What a file may hold. docs/formats.md lists these for users."""

MAX_ROWS = 10_000_000
MAX_COLUMNS = 500
MAX_ROW_SIZE = 8_000_000  # characters of a line, or bytes of a JSON object
MAX_NESTING = 64
MAX_UNPACKED = 8 * 1024**3
# A workbook's table of strings, like all else but its sheets, is read whole.
MAX_WORKBOOK_PARTS = 300 * 1024**2
# Labels, look-ups, taxonomies and places to predict are held in memory. Imports are not.
MAX_IN_MEMORY = 1024**3
