/* libbasketry: frequent itemsets, association rules and sequential patterns.
 *
 * Include this header alone. Items are codes from 0; labels are the caller's business.
 * The library has no global state, never prints or exits, and works in a forked child.
 *
 * A pointer may be NULL only where that is said. Inputs are only read, and need last only until the call returns.
 * After a failure, results that the library allocates are empty or NULL, so releasing them is harmless; arrays that
 * the caller provided hold nothing of use. Start each struct from zeros, because later versions may add fields. */
#ifndef BASKETRY_H
#define BASKETRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BK_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

#include "basketry/context.h"
#include "basketry/transactions.h"

#include "basketry/itemsets.h"

#include "basketry/rules.h"

#include "basketry/classic.h"
#include "basketry/input.h"
#include "basketry/measures.h"
#include "basketry/ranking.h"
#include "basketry/recommend.h"
#include "basketry/sequences.h"
#include "basketry/top_k.h"

#ifdef __cplusplus
}
#endif

#endif
