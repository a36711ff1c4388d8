# The first string under this key on the present line of JSON.
function field(key,    text) {
  if (!match($0, "\"" key "\":\"([^\"\\\\]|\\\\.)*\"")) return ""
  text = substr($0, RSTART + length(key) + 4, RLENGTH - length(key) - 5)
  if (!index(text, "\\")) return text
  gsub(/\\\\/, "\001", text)
  gsub(/\\n/, "\n", text)
  gsub(/\\t/, "\t", text)
  gsub(/\\r/, "\r", text)
  gsub(/\\"/, "\"", text)
  gsub(/\\u001b/, "\033", text)
  gsub(/\\u003c/, "<", text)
  gsub(/\\u003e/, ">", text)
  gsub(/\\u0026/, "\\&", text)
  gsub(/\001/, "\\", text)
  return text
}
