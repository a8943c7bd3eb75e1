"""SentiMerge, which merges several sentiment lexicons into one."""
