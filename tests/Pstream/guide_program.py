"""guide_program.py GUIDE.md PROGRAM.cpp: joins the guide's examples into one program."""
import re
import sys
from pathlib import Path

first, *others = re.findall(r"^```cpp\n(.*?)^```", Path(sys.argv[1]).read_text(), re.M | re.S)
head, main = first.split("int main")
types = "".join(block for block in others if block.startswith("struct"))
statements = "".join(f"{{\n{block}}}\n" for block in others if not block.startswith("struct"))
Path(sys.argv[2]).write_text(f"#undef NDEBUG\n{head}{types}int main{main.rstrip()[:-1]}{statements}}}\n")
