"""Pictures, with matplotlib. A tree goes select -> measure -> arrange -> draw."""
