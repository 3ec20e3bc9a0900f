/* Stands in for the wrapper that Virginia Tech's files include for their multi-threaded mode. The
 * driver has one thread, so there is nothing to wrap. */
typedef int mdriver_no_threads;
