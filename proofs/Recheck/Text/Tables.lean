import Recheck.Layout
import Recheck.Text.Terms

/-! Compares the tables and clauses of a rule's text with the certificate's, cell by cell. -/

namespace Recheck.Text

open Rulec

@[macro_inline] def agree (same : Bool) (what : String) : Check Unit :=
  ensure same "text" s!"the certificate differs in {what}"

/-- What reading a section needs to know. -/
structure Context extends Names where
  doc : Document
  /-- The names that the section may read. -/
  visible : List String

/-- In an enum's column a word is one of its values, unless it names a visible value of that enum. -/
def Context.wordValue (cx : Context) (kind : Kind) (w : String) : Option Value :=
  if w = "none" then some .absent
  else if w ∈ cx.visible ∧ (cx.types.lookup w).any (·.kind = kind) then none
  else enumValue kind w

def Context.readOutCell (cx : Context) (kind : Kind) : List Token → Check OutCell
  | [.word "true"] => .ok (.value (.bool true))
  | [.word "false"] => .ok (.value (.bool false))
  | [.word w] => .ok (((cx.wordValue kind w).map .value).getD (.name w))
  | [token] => .value <$> readLiteral kind token
  | _ => unexpected "one value in an output cell"

/-- A row as it is written. -/
structure WrittenRow where
  line : Nat
  label : String := ""
  cells : List (List Token)

structure WrittenTable where
  columns : List String
  /-- With the type, if the heading states one. -/
  outputs : List (String × Option Ty)
  rows : List WrittenRow

def readHeading (enums : Enums) (tokens : List Token) : Check (String × Option Ty) := do
  let tokens := tokens.dropWhile (· == .symbol "->")
  if let (x, []) ← splitName tokens then return (x, none)
  let (x, type, []) ← splitTyped enums tokens | unexpected "the end of a heading"
  return (x, type)

def readRow (line : Line) : Check WrittenRow :=
  match splitAt (.symbol "|") line.tokens with
  | [] :: cells => .ok { line := line.number, cells := cells.dropLast }
  | [.word label] :: cells => .ok { line := line.number, label, cells := cells.dropLast }
  | _ => unexpected s!"a row on line {line.number}"

def Line.isGrid (line : Line) : Bool := (line.tokens.take 2).contains (.symbol "|")

/-- What follows the word on each line of the section that starts with it. -/
def Section.linesOf (s : Section) (word : String) : List Line :=
  s.body.filterMap fun line => if line.tokens.head? == some (.word word) then some
    { line with tokens := line.tokens.tail } else none

def Section.allowsOnly (s : Section) (words : List String) (grid := false) : Check Unit :=
  every s.body fun line => ensure ((grid && line.isGrid) || words.any fun w => line.tokens.head? == some (.word w))
    "text" s!"line {line.number} does not belong in this section"

def readGrid (enums : Enums) (s : Section) : Check WrittenTable := do
  s.allowsOnly ["policy", "overrides"] (grid := true)
  let header :: rows ← (s.body.filter (·.isGrid)).mapM readRow | unexpected "a header"
  let (tested, written) := header.cells.span (·.head? != some (.symbol "->"))
  let columns ← tested.mapM fun | [.word x] => .ok x | _ => unexpected "a column's name"
  return { columns, rows, outputs := ← written.mapM (readHeading enums) }

/-- `and` is not reserved, so it parts two conditions only where the first is complete. -/
def conditions (tokens : List Token) : List (List Token) :=
  List.reverse <| tokens.foldl (init := [[]]) fun parts token =>
    let current := parts.headD []
    let waits := current.length < 2 || current.getLast?.any (· matches .symbol "," | .symbol ":" | .word "not")
    if token == .word "and" && !waits then [] :: parts else (current ++ [token]) :: parts.tail

def readClause (enums : Enums) (s : Section) : Check WrittenTable := do
  s.allowsOnly ["when", "then", "overrides"]
  let ([test], [result]) := (s.linesOf "when", s.linesOf "then") | unexpected "one when and one then"
  let tests ← (if test.tokens == [.word "always"] then [] else conditions test.tokens).mapM fun
    | .word x :: cell => .ok (x, cell)
    | _ => unexpected "a condition"
  return {
    columns := tests.map (·.1), outputs := [← readHeading enums (← splitName s.head).2]
    rows := [{ line := test.number, cells := tests.map (·.2) ++ [result.tokens] }] }

def Context.readTarget (cx : Context) (ref : String) : Check (String × Option Nat) :=
  if cx.doc.tables.any (·.name = ref) then .ok (ref, none)
  else need (cx.doc.tables.findSome? fun t => t.rows.findSome? fun (row, _) =>
    if row.label ≠ "" ∧ s!"{t.name}:{row.label}" = ref then some (t.name, some row.number) else none)
    "text" s!"the certificate has no {ref}"

def Context.compareRow (cx : Context) (table : Table) (kinds : List Kind) (written : WrittenRow) (row : Row) :
    Check Unit := do
  agree (written.label = row.label ∧ written.cells.length = kinds.length + table.outputs.length) "its label or width"
  let tests ← ((table.columns.zip kinds).zip written.cells).filterMapM fun ((x, kind), cell) =>
    return (← readCell cx.toNames kind cell).map (x, ·)
  agree (tests.isEqv row.cells fun a b => a.1 = b.1 && sameCell a.2 b.2) "an input cell"
  let outputs ← (table.outputs.zip (written.cells.drop kinds.length)).mapM fun ((x, type), cell) =>
    return (x, ← cx.readOutCell type.kind cell)
  agree (outputs = row.outputs) "an output cell"

/-- Returns the names that the table defines, each with the type that it states. -/
def Context.compareTable (cx : Context) (s : Section) : Check (List (String × Option Ty)) := do
  let (name, _) ← splitName s.head
  let table ← need (cx.doc.tables.find? fun t => t.name = name && t.appliedBy = "") "text"
    s!"the certificate has no {name}"
  let written ← if s.keyword = "clause" then readClause cx.enums s else readGrid cx.enums s
  agree (table.first = (s.linesOf "policy").any (·.tokens == [.word "first"])) "its policy"
  let targets ← (s.linesOf "overrides").flatMapM (readWords ·.tokens)
  agree (sameMembers (← targets.mapM cx.readTarget) table.overrides) "what it overrides"
  agree (table.clause = (s.keyword == "clause") ∧ written.columns = table.columns
    ∧ written.outputs.map Prod.fst = table.outputs.map Prod.fst)
    "its columns"
  agree (written.rows.zipIdx.map (fun (row, i) => (row.line, i + 1)) = table.rows.map fun (row, line) =>
    (line, row.number))
    "which rows it has"
  let kinds ← table.columns.mapM fun x => return (← cx.type x).kind
  let cx := { cx with visible := cx.visible.filter (· ∉ table.outputs.map Prod.fst) }
  every (written.rows.zip table.rows) fun (written, row, line) =>
    within s!"line {line}" (cx.compareRow table kinds written row)
  return written.outputs

end Recheck.Text
