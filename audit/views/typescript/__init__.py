"""TypeScript and JavaScript modules, and the names in them."""
