# The file formats that the community `curated` takes.
csv: { name: CSV, extensions: [csv] }
text: { name: Plain text, extensions: [txt, md] }
