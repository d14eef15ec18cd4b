"""What a text means: a value, a condition or nothing. Tables and answers are all read here."""
