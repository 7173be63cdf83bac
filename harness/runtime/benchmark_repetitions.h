/* Google Benchmark leaves a failed repetition out of its aggregates without a word. This turns each call of
   ReportAggregatesOnly() into one of DisplayAggregatesOnly(), which keeps the repetitions in the report. */
__asm__(
    ".set _ZN9benchmark8internal9Benchmark20ReportAggregatesOnlyEb,"
    "_ZN9benchmark8internal9Benchmark21DisplayAggregatesOnlyEb");
