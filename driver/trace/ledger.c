#include "driver/trace/ledger.h"

static void emit(const struct ledger *ledger, char letter, uint32_t entry, uint64_t size,
                 uint32_t line) {
    ledger->emit(ledger->context, (struct request){letter, entry - 1, size, line});
}

void ledger_enter(struct ledger *ledger, uint64_t old_address, uint64_t new_address, uint64_t size,
                  uint32_t line) {
    uint32_t entry = old_address ? map_remove(&ledger->ids, old_address) : 0; /* the id, plus 1 */
    if (!new_address) {
        if (entry)
            emit(ledger, 'f', entry, 0, line);
        return;
    }
    uint32_t unseen_free = map_get(&ledger->ids, new_address);
    if (unseen_free)
        emit(ledger, 'f', unseen_free, 0, line);
    char letter = entry ? 'r' : 'a';
    if (!entry)
        entry = ++ledger->id_count;
    emit(ledger, letter, entry, size, line);
    map_put(&ledger->ids, new_address, entry);
}
