"""Reading the JSON of social platforms as documents."""
