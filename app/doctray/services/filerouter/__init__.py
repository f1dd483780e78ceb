"""FileRouter, in its two dialects: "documents" (current) and "inline"."""
