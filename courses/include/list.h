/* Stands in for the list that Virginia Tech hands out: doubly linked, with a sentinel at each end
 * and the links embedded in the elements. It is all inline so that `mdriver debug` sees into it. */
#ifndef MDRIVER_STAND_IN_LIST_H
#define MDRIVER_STAND_IN_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef MDRIVER_LIST_LINKAGE
#define MDRIVER_LIST_LINKAGE static inline
#endif

struct list_elem {
    struct list_elem *prev, *next;
};

struct list {
    struct list_elem head, tail;
};

#define list_entry(element, type, member) ((type *)((char *)(element)-offsetof(type, member)))

typedef bool list_less_func(const struct list_elem *a, const struct list_elem *b, void *context);

/* clang-format off */
MDRIVER_LIST_LINKAGE struct list_elem *list_head(struct list *list) { return &list->head; }
MDRIVER_LIST_LINKAGE struct list_elem *list_tail(struct list *list) { return &list->tail; }
MDRIVER_LIST_LINKAGE struct list_elem *list_begin(struct list *list) { return list->head.next; }
MDRIVER_LIST_LINKAGE struct list_elem *list_end(struct list *list) { return &list->tail; }
MDRIVER_LIST_LINKAGE struct list_elem *list_rbegin(struct list *list) { return list->tail.prev; }
MDRIVER_LIST_LINKAGE struct list_elem *list_rend(struct list *list) { return &list->head; }
MDRIVER_LIST_LINKAGE struct list_elem *list_front(struct list *list) { return list->head.next; }
MDRIVER_LIST_LINKAGE struct list_elem *list_back(struct list *list) { return list->tail.prev; }
MDRIVER_LIST_LINKAGE struct list_elem *list_next(struct list_elem *at) { return at->next; }
MDRIVER_LIST_LINKAGE struct list_elem *list_prev(struct list_elem *at) { return at->prev; }
MDRIVER_LIST_LINKAGE bool list_empty(struct list *list) { return list->head.next == &list->tail; }
/* clang-format on */

MDRIVER_LIST_LINKAGE void list_init(struct list *list) {
    *list = (struct list){{NULL, &list->tail}, {&list->head, NULL}};
}

MDRIVER_LIST_LINKAGE void list_insert(struct list_elem *successor, struct list_elem *element) {
    *element = (struct list_elem){successor->prev, successor};
    element->prev->next = successor->prev = element;
}

MDRIVER_LIST_LINKAGE struct list_elem *list_remove(struct list_elem *element) {
    element->next->prev = element->prev;
    return element->prev->next = element->next;
}

MDRIVER_LIST_LINKAGE void list_push_front(struct list *list, struct list_elem *element) {
    list_insert(list_begin(list), element);
}

MDRIVER_LIST_LINKAGE void list_push_back(struct list *list, struct list_elem *element) {
    list_insert(list_end(list), element);
}

MDRIVER_LIST_LINKAGE struct list_elem *list_pop_front(struct list *list) {
    struct list_elem *element = list_front(list);
    list_remove(element);
    return element;
}

MDRIVER_LIST_LINKAGE struct list_elem *list_pop_back(struct list *list) {
    struct list_elem *element = list_back(list);
    list_remove(element);
    return element;
}

MDRIVER_LIST_LINKAGE size_t list_size(struct list *list) {
    size_t count = 0;
    for (struct list_elem *at = list_begin(list); at != list_end(list); at = at->next)
        count++;
    return count;
}

MDRIVER_LIST_LINKAGE void list_insert_ordered(struct list *list, struct list_elem *element,
                                              list_less_func *less, void *context) {
    struct list_elem *at = list_begin(list);
    while (at != list_end(list) && !less(element, at, context))
        at = at->next;
    list_insert(at, element);
}

#endif
