/* The memory that the driver shares with the library that it preloads into a real program, and with
 * all that the program starts. Being shared, it outlives a crash or a kill. */
#ifndef PRELOAD_BOARD_H
#define PRELOAD_BOARD_H

#include <stdatomic.h>
#include <stdint.h>

#define BOARD_VARIABLE "MDRIVER_BOARD" /* holds the path to open */

enum { MAX_PROCESSES = 1024, NAME_SIZE = 64, RING_SIZE = 1 << 16, CACHE_LINE = 64 };

/* A fork starts a new one of these, and so does an exec. */
struct process_entry {
    _Alignas(CACHE_LINE) int64_t pid;
    char name[NAME_SIZE];
    uint64_t requests, refusals, peak_payload, heap_size;
};

/* malloc has no old address and free no new one. With neither, the recording starts over. */
struct call {
    uint64_t old_address, new_address, size;
};

struct board {
    /* From the driver */
    int64_t driver_pid, command_pid;
    uint64_t heap_limit;
    uint64_t chosen_number;      /* whom to record: this entry, counting from 1, */
    char chosen_name[NAME_SIZE]; /* or the first of this name, or else the command itself */
    atomic_bool closed;

    _Atomic uint64_t process_count, recorded_number;
    struct process_entry processes[MAX_PROCESSES];

    /* One process writes calls and the driver reads them. */
    _Alignas(CACHE_LINE) _Atomic uint64_t written;
    _Alignas(CACHE_LINE) _Atomic uint64_t read;
    _Alignas(CACHE_LINE) struct call ring[RING_SIZE];
};

#endif
