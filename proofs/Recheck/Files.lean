import Recheck.Json

/-! Reads files, up to a limit. -/

namespace Recheck

def mebibyte : Nat := 1024 * 1024
def certificateLimit : Nat := 128 * mebibyte
def ruleLimit : Nat := 16 * mebibyte

def readStream (stream : IO.FS.Stream) (name : String) (limit : Nat) : IO ByteArray := do
  let mut bytes := ByteArray.empty
  repeat
    let chunk ← stream.read mebibyte.toUSize
    if chunk.isEmpty then break
    bytes := bytes ++ chunk
    if limit < bytes.size then throw (.userError s!"{name} is larger than {limit / mebibyte} MiB")
  return bytes

def readFile (path : System.FilePath) (limit : Nat) : IO ByteArray := do
  readStream (.ofHandle (← IO.FS.Handle.mk path .read)) path.toString limit

/-- The bytes of a UTF-8 file, without a byte-order mark. -/
def withoutMark (bytes : ByteArray) : Except String ByteArray :=
  match (bytes.extract 0 3).toList with
  | [0xef, 0xbb, 0xbf] => .ok (bytes.extract 3 bytes.size)
  | 0xff :: 0xfe :: _ | 0xfe :: 0xff :: _ => .error "the file is UTF-16, not UTF-8"
  | _ => .ok bytes

def linesOf (bytes : ByteArray) : Except String (List String) := do
  let some text := String.fromUTF8? (← withoutMark bytes) | .error "the file is not UTF-8"
  return text.splitOn "\n"

end Recheck
