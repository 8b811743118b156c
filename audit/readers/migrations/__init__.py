"""What database migrations declare: in SQL, in strings, and through schema builders."""
