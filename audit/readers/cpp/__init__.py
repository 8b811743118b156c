"""C and C++ as tokens. Macros defeat the grammar in many real files, and every `#if` branch has to be read."""
