#include "text/datetime/calendar.h"

int64_t gs_days_from_civil(gs_civil_date date)
{
    return gs_calendar_days(date);
}

gs_civil_date gs_civil_from_days(int64_t days)
{
    return gs_calendar_date(days);
}
