"""The exported page's own words, by their keys in a profile's `[page]` section."""

PAGE_WORDS = {
    "dont_know": "I don't know",
    "again": "Start again",
}
