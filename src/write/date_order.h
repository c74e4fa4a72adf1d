/* Whether days or months come first in the text that an export converts to dates. */
#ifndef GS_WRITE_DATE_ORDER_H
#define GS_WRITE_DATE_ORDER_H

#include "write/records/record.h"

/* Gives each such field the order that its column shows. The last row may be the one to show it, so the input is held
 * in memory if its first batch has a date such as 03/04/2024 and no order was given. */
gs_status gs_find_date_orders(gs_record_format *format, gs_input *input, gs_error *error);

#endif
