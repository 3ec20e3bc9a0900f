/* Stands in for the p3Heap.h of Wisconsin's CS354, which declares only what the student defines. */
