import Recheck.Files
import Recheck.Layout
import Recheck.Sha256
import Recheck.Unproved
import Recheck.Vectors

/-! The command `rulec-recheck`. -/

namespace Recheck

open Rulec System

abbrev Command := ExceptT Failure IO

def usage : String := "usage: rulec-recheck [--rule FILE] [--strict] [--vectors FOLDER] [CERTIFICATE]"

structure Options where
  rule : Option FilePath := none
  vectors : Option FilePath := none
  certificate : Option FilePath := none
  strict : Bool := false

def Options.parse (options : Options) : List String → Except String Options
  | [] => .ok options
  | "--strict" :: rest => parse { options with strict := true } rest
  | "--rule" :: path :: rest => parse { options with rule := path } rest
  | "--vectors" :: path :: rest => parse { options with vectors := path } rest
  | path :: rest =>
    if path.startsWith "--" ∨ options.certificate.isSome then .error usage
      else parse { options with certificate := path } rest

def readable {α} (result : Except String α) (location := "") : Command α :=
  ExceptT.mk (pure (result.mapError ({ check := "unreadable", why := ·, location })))

def passes {α} (result : Check α) : Command α := ExceptT.mk (pure result)

def load (path : Option FilePath) : Command Document := do
  let bytes ← match path with
    | some path => readFile path certificateLimit
    | none => readStream (← IO.getStdin) "the certificate" certificateLimit
  passes (readDocument (← readable (withoutMark bytes >>= Json.parse)))

/-- Compares the first hex digits of a file's digest, or all of them. -/
def compareDigest (folder : FilePath) (path digest : String) (digits : Nat) : Command (List Reservation) := do
  unless ← (folder / path).pathExists do return [.trusted s!"the digest of {path}, which is missing"]
  let found := Sha256.hex (← readFile (folder / path) ruleLimit)
  passes (within path (ensure (found.toList.take digits = digest.toLower.toList) "digest"
    "the file has another digest"))
  return []

/-- The path on a line `apply NAME = "PATH" …` or `import KIND NAME from "PATH"`, with its pin if it has one. -/
def fileOn (line : String) : Option (String × Option String) := do
  let head :: path :: tail :: _ := line.splitOn "\"" | none
  let keyword := (head.toList.dropWhile (!·.isAlpha)).takeWhile (·.isAlphanum)
  let imports := keyword = "import".toList ∧ head.trimAscii.endsWith "from"
  guard ((keyword = "apply".toList ∧ '=' ∈ head.toList ∨ imports) ∧ '#' ∉ head.toList)
  let space :: digest :: _ := tail.splitOn "sha256:" | return (path, none)
  return (path, if '#' ∈ space.toList then none else some (.ofList (digest.toList.takeWhile (·.isAlphanum))))

/-- Compares the pin of each file that this one names, or else requires that it is among `known`. -/
def compareNamed (known : List FilePath) (file : FilePath) : Command (List Reservation) := do
  let folder := file.parent.getD "."
  ((← readable (linesOf (← readFile file ruleLimit)) file.toString).filterMap fileOn).flatMapM fun (path, pin) => do
    if let some pin := pin then return ← compareDigest folder path pin 16
    unless ← (folder / path).pathExists do passes (fail "digest" s!"{path} is missing, and has no pin")
    passes (ensure ((← IO.FS.realPath (folder / path)) ∈ known) "digest" s!"the certificate has no digest of {path}")
    return []

/-- Compares the digests of the rule, its contracts and the files that it applies or imports from. -/
def compareDigests (doc : Document) (path : FilePath) : Command (List Reservation) := do
  let bytes ← readFile path ruleLimit
  passes (within path.toString (ensure (Sha256.hex bytes = doc.digest) "digest" "the certificate is of another file"))
  let folder := path.parent.getD "."
  let listed ← (doc.origins.flatMap (·.digests) ++ doc.files).flatMapM fun (file, digest) =>
    compareDigest folder file digest 64
  let files ← (doc.files.map (folder / ·.1)).filterM fun (file : FilePath) => (file.pathExists : IO Bool)
  let known ← files.mapM fun file => (IO.FS.realPath file : IO FilePath)
  return (listed ++ (← (path :: files).flatMapM (compareNamed known))).eraseDupsBy (·.line = ·.line)

def runVectors (doc : Document) (folder : FilePath) : Command String := do
  let subject := doc.subject
  let files := (← folder.readDir).toList.filter fun file =>
    [".expected.jsonl", ".refused.jsonl"].any (file.fileName.endsWith ·)
  let answered ← (files.mergeSort (·.fileName ≤ ·.fileName)).flatMapM fun file => do
    let lines ← readable (linesOf (← readFile file.path certificateLimit)) file.fileName
    passes (compareVectors subject file.fileName lines)
  if answered.isEmpty then readable (.error "there are no vectors here") folder.toString
  return s!"vectors: the Lean meaning agrees on {answered.count true} answers and {answered.count false} refusals"

/-- Text from a certificate must not be able to start a line of its own. -/
def oneLine (text : String) : String := text.map fun c => if c < ' ' ∨ ('\x7f' ≤ c ∧ c ≤ '\x9f')
    ∨ c ∈ ['\u2028', '\u2029'] then ' ' else c

def withoutTheorem (options : Options) : String :=
  "checked without a theorem: the reading and layout of the JSON; "
    ++ "int64 for wire counts, running sums, spreads and keep_max keys"
    ++ if options.rule.isSome then "; the digests" else ""

def textNotice : String :=
  "not checked here: that the certificate says what the rule's text says; recheck.py --rule compares the text"

def recheck (options : Options) : Command UInt32 := do
  let doc ← load options.certificate
  passes doc.checkLayout
  let (doc, unproved) ← passes (prove doc)
  let digests ← match options.rule with
    | some path => compareDigests doc path
    | none => pure [.trusted "that the certificate describes your rule, since no --rule was given"]
  let vectors ← options.vectors.mapM (runVectors doc)
  let reservations := digests ++ doc.reservations ++ unproved
  let fails := options.strict && reservations.any (· matches .notProved _)
  let verdict :=
    if fails then s!"FAILED [strict] {doc.name}: some claims were left undecided"
    else if reservations.isEmpty then s!"ok {doc.name}: every claim of the certificate holds"
    else s!"the evidence for {doc.name} holds, with these reservations"
  IO.println (oneLine verdict)
  for line in vectors.toList ++ withoutTheorem options :: textNotice :: reservations.map (·.line) do
    IO.println (oneLine s!"  {line}")
  return if fails then 1 else 0

def report (failure : Failure) : IO UInt32 := do
  let why := if failure.location.isEmpty then failure.why else s!"{failure.location}: {failure.why}"
  if failure.check ∈ ["unreadable", "limit"] then
    IO.eprintln (oneLine s!"unreadable: {why}")
    return 2
  IO.println (oneLine s!"FAILED [{failure.check}] {why}")
  return 1

end Recheck

open Recheck in
def main (arguments : List String) : IO UInt32 := do
  if arguments = ["--help"] then
    IO.println usage
    return 0
  match ← (readable (Options.parse {} arguments) >>= recheck).run.toBaseIO with
  | .ok (.ok status) => return status
  | .ok (.error failure) => report failure
  | .error error => report { check := "unreadable", why := toString error }
