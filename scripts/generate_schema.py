"""Refresh the shipped JSON Schema of scenario files: python scripts/generate_schema.py"""

from passlane.scenarios.describe.json_schema import SHIPPED, schema_text

if __name__ == "__main__":
    SHIPPED.write_text(schema_text(), encoding="utf-8")
