/* Every accepted form of a date-time, read a character at a time. */
#ifndef GS_TEXT_DATETIME_GRAMMAR_H
#define GS_TEXT_DATETIME_GRAMMAR_H

#include "text/datetime/datetime.h"

/* Defines the results of gs_datetime_parse, which only adds a short cut. */
gs_datetime_result gs_datetime_parse_any(gs_datetime *value, gs_text text, gs_date_order order);

#endif
