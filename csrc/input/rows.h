/* Splits the rows in a window of delimited text into cells, and numbers those. */
#ifndef BK_INPUT_ROWS_H
#define BK_INPUT_ROWS_H

#include "input/numbering.h"

typedef struct bk_row_splitter {
    char separator;
    bool keeps_padding;
    const int32_t *places; /* for each of the first `n_places` columns, its place among those kept or -1; or NULL */
    uint32_t n_places, n_kept;
    bk_numbering numbering;
    bk_cells cells; /* but for the texts */
    uint64_t row_room, code_room;
} bk_row_splitter;

/* A line end comes just before `end`, or is at `end` in the last window. The 64 bytes after that are readable. */
typedef struct bk_window {
    char *start, *end;
    bool is_last;
} bk_window;

/* Takes the rows that start before `stop`, short of one that runs on in the next window. Quoted cells are rewritten
 * in place. Returns where the next row starts, or NULL once the job has failed. */
char *bk_split_rows(bk_row_splitter *splitter, bk_window window, const char *stop);

static inline bool bk_is_line_end(char byte) { return byte == '\n' || byte == '\r'; }

/* What follows the line end at `end`. */
static inline char *bk_next_line(char *end) { return end + 1 + (end[0] == '\r' && end[1] == '\n'); }

#endif
