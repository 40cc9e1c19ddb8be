/* A small solver for the line protocol: it opens what single numbers prove, or else guesses.
   cc -O2 -o solver solver.c && minesweeper-np compare greedy ./solver --preset expert */
#include <stdio.h>
#include <stdlib.h>

#define CELLS(r, c) for (int r = 0; r < rows; r++) for (int c = 0; c < cols; c++)
#define AROUND(y, x) for (int y = r - (r > 0); y <= r + (r < rows - 1); y++) \
                     for (int x = c - (c > 0); x <= c + (c < cols - 1); x++)

int main(void) {
    int rows, cols, mines;
    unsigned long draw;
    while (scanf("%d %d %d %lu", &rows, &cols, &mines, &draw) == 4) {
        char (*grid)[cols + 1] = malloc(rows * sizeof *grid);
        for (int r = 0; r < rows; r++) if (scanf("%s", grid[r]) != 1) return 1;
        int safe = 0, unknown = 0;
        for (int pass = 0; pass < 2; pass++) CELLS(r, c) { /* first mines, then safe cells */
            int number = grid[r][c] - '0', found = 0, covered = 0;
            if (number < 0 || number > 8) continue;
            AROUND(y, x) found += grid[y][x] == '*', covered += grid[y][x] == '?';
            if (number != found + (pass ? 0 : covered)) continue;
            AROUND(y, x) if (grid[y][x] == '?') grid[y][x] = pass ? 's' : '*';
        }
        CELLS(r, c) safe += grid[r][c] == 's', unknown += grid[r][c] == '?';
        long skip = safe ? -1 : (long)(draw % unknown);
        CELLS(r, c) if (grid[r][c] == 's' || (grid[r][c] == '?' && skip-- == 0)) printf("%d %d ", r, c);
        printf("\n");
        fflush(stdout); /* without this the answer never leaves the program */
        free(grid);
    }
}
