import Recheck.Text.Tables

/-! Compares a rule's text with the certificate, section by section. What an `apply` brings in is not read. -/

namespace Recheck.Text

open Rulec

deriving instance BEq for Expr, Arm, Constraint

def readEnum (s : Section) : Check Enums :=
  match s.keyword, s.head with
  | "import", [.word "std", _, .word "都道府県"] => .ok [("都道府県", prefectures.map (·.1))]
  | "import", [.word "std", _, .word "jp", _, .word "prefectures"] => .ok [("jp_prefecture", prefectures.map (·.2))]
  | "enum", head => do
    let (name, rest) ← splitName head
    return [(name, ← (splitAt (.symbol "|") rest.tail).mapM fun value => return (← splitName value).1)]
  | _, _ => .ok []

def readGroup (s : Section) : Check (String × List String) := do
  let (name, rest) ← splitName s.head
  return (name, ← readWords rest.tail)

def readRange (kind : Kind) (tokens : List Token) : Check (List (Cmp × Rat)) :=
  readLimits kind (tokens.filter fun token => token != .word "range" && token != .word "contract_only")

def readDecl (enums : Enums) (line : Line) : Check Decl := do
  let (name, type, rest) ← splitTyped enums line.tokens
  let (range, origin) := rest.span (· != .word "from")
  let shape := match origin with
    | _ :: .word _ :: .word shape :: _ | _ :: .word shape :: _ => some shape
    | _ => none
  let limits ← readRange type.kind range
  let step := type.step.getD 1
  agree (limits.all fun (_, limit) => -int64Max * step ≤ limit ∧ limit ≤ int64Max * step)
    s!"the range of {name}, which passes int64,"
  let (low, high) :=
    if !type.kind.ordered then (0, 0)
    else if type.kind = .date then narrowRange 1 (-719162) 2932896 limits
    else if type.kind = .rate ∧ limits = [] then narrowRange step 0 1 []
    else narrowRange step (-int64Max * step) (int64Max * step) limits
  return { name, type, low, high, shape }

/-- A rate output without a step has its grid for one. -/
def withStep (o : Output) : Output :=
  { o with source := "", type.step := if o.type.kind = .rate then some o.wireStep else none }

def readOutput (enums : Enums) (line : Line) : Check Output := do
  let (name, type, rest) ← splitTyped enums line.tokens
  let rounding ← match rest with
    | [] => pure none
    | [.word "round", .word mode, _, grid, _] => do
      pure (some (← need (modes.lookup mode) "text" "expected a mode", ← readAmount type.kind grid))
    | _ => unexpected "a rounding"
  return withStep { name, type, rounding, source := "" }

def readConstraint (s : Section) : Check Constraint := do
  let [.word left, .symbol op, .word right] := s.head | unexpected "a constraint"
  return ⟨left, ← need (orders.lookup op) "text" "expected a comparison", right⟩

def Context.entry (cx : Context) (kind name : String) : Check Body :=
  need ((cx.doc.entries.find? fun e => e.kind = kind && e.appliedBy = "" && e.binds.any (·.1 = name)).map (·.body))
    "text" s!"the certificate has no {kind} {name}"

def Context.compareDefinition (cx : Context) (s : Section) : Check String := do
  let (name, type, rest) ← splitTyped cx.enums (s.head ++ s.body.flatMap (·.tokens))
  let .step (.define d) _ ← cx.entry s.keyword name | unexpected "a definition"
  let (expr, range) := rest.tail.span (· != .word "range")
  agree (type = d.type ∧ (← readExpr expr) == d.expr) s!"the type or expression of {name}"
  let limits ← readRange type.kind range
  -- The claim may move an end inward, to the next value that the definition can have.
  let step := type.step.getD 1
  agree (limits.all fun (op, limit) => d.claim.any fun (low, high) => op.holds low limit && op.holds high limit
    && match op with
      | .ge => low < limit + step | .gt => low ≤ limit + step
      | .le => limit - step < high | _ => limit - step ≤ high)
    s!"the range of {name}"
  return name

def Context.compareResult (cx : Context) (s : Section) : Check Unit := do
  let .step (.define d) _ ← cx.entry "result" "result" | unexpected "a result"
  agree (s.head.head? == cx.doc.certificate.outputs.head?.map (.word ·.name) ∧ (← readExpr (s.head.drop 2)) == d.expr)
    "the result"

/-- `step` gives the step of a count or sum. -/
def Context.compareTally (cx : Context) (step : String → Rat) (s : Section) : Check String := do
  let (name, _ :: _ :: _ :: .word column :: rest) ← splitName s.head | unexpected "a column"
  let .tally t ← cx.entry s.keyword name | unexpected "a count or sum"
  let type ← cx.type column
  let (counted, range) ← match s.keyword, rest with
    | "sum", range => pure (none, range)
    | _, .symbol "=" :: value :: range => do pure (some (← readLiteral type.kind value), range)
    | _, range => pure (some (.bool true), range)
  let written := narrowRange (step name) 0 int64Max (← readRange t.type.kind range)
  agree (t.column = column ∧ t.counted = counted ∧ t.type = if counted.isSome then { kind := .number } else type)
    s!"what {name} adds up"
  agree (written = narrowRange (step name) t.low t.high []) s!"the range of {name}"
  return name

def readArm (expr : List Token → Check Expr) : List Token → Check Arm
  | [.word "next"] => .ok .next
  | [.word "stop"] => .ok .stop
  | .word "stop" :: .word "with" :: rest => .stopWith <$> expr rest
  | .word "take_unique" :: rest => .take true <$> expr rest
  | .word "take_first" :: rest => .take false <$> expr rest
  | .word "keep_max" :: rest => do
    let [value, key] := splitAt (.word "by") rest | unexpected "a value and a key"
    return .keepMax (← expr value) (← expr key)
  | _ => unexpected "an arm"

def Context.compareFold (cx : Context) (s : Section) : Check Unit := do
  let .fold f := cx.doc.certificate.walk | fail "text" "the certificate has no fold"
  let cx : Context := { cx with visible := cx.types.map Prod.fst }
  let expr tokens := readExpr tokens fun w => match cx.wordValue f.type.kind w with
    | some v => .literal v { f.type with optional := v == Value.absent } 1
    | none => .name w
  let answer word := (s.linesOf word).mapM (expr ·.tokens.tail)
  let kind := (← cx.type f.column).kind
  let arms ← s.body.filterMapM fun line => match line.tokens with
    | .word "empty" :: _ | .word "exhausted" :: _ => pure none
    | verdict :: .symbol "->" :: arm => return some (← readLiteral kind verdict, ← readArm expr arm)
    | _ => unexpected "an arm"
  agree (s.head.head? == some (.word f.column) ∧ arms == f.arms) "the fold's column or arms"
  agree ((← answer "empty") == [f.empty] ∧ (← answer "exhausted") == [f.exhausted]) "the fold's empty or exhausted"

def Context.compareMachine (cx : Context) (s : Section) : Check Unit := do
  let { machine := m, .. } ← need cx.doc.certificate.machine "text" "the certificate has no machine"
  s.allowsOnly ["carry", "held", "initial", "final", "never", "once"]
  let states := readMembers cx.toNames m.input.type.kind
  let lines word := (s.linesOf word).map (·.tokens)
  agree (s.head.getLast? == cx.doc.machineTable.map .word
    ∧ lines "carry" == [[.word m.input.name, .symbol "->", .word m.output.name]])
    "what the machine carries"
  agree (sameMembers (← (lines "held").flatMapM readWords) (m.held.map (·.name))) "what the machine holds"
  agree ((← (lines "initial").flatMapM states) = [m.initial] ∧ sameMembers (← (lines "final").flatMapM states) m.final)
    "the initial or final states"
  let never ← (lines "never").mapM fun tokens => (splitAt (.word "after") tokens).mapM states
  agree (never.isEqv (m.never.map fun (a, b) => [a, b]) (·.isEqv · sameMembers)) "a never line"
  agree ((lines "once").length = m.once.length) "the number of once lines"
  every ((lines "once").zip m.once) fun (tokens, o, cell) => do
    agree (tokens.head? == some (.word o.name) ∧ (← readCell cx.toNames o.type.kind tokens.tail).any (sameCell cell))
      "a once line"

def Context.compareDeclarations (cx : Context) (all : List Section) : Check Unit := do
  let c := cx.doc.certificate
  let named (keyword : String) := all.filter (·.keyword = keyword)
  let lines (keyword : String) := (named keyword).flatMap (·.body)
  let names (keyword : String) := (named keyword).mapM fun s => return (← splitName s.head).1
  agree ((← names "rule") = [cx.doc.name]) "the rule's name"
  every (named "rule") fun s => do
    let (_, version) ← splitName s.head
    agree ([cx.doc.version, "v" ++ cx.doc.version].any (tokenize · == version)) "the version"
  agree ((← (lines "inputs").mapM (readDecl cx.enums)) = c.inputs) "an input"
  agree ((← names "elements") = (cx.doc.signature.elements.map (·.1)).toList
    ∧ (← (lines "elements").mapM (readDecl cx.enums)) = c.fields)
    "the elements"
  agree ((← (lines "outputs").mapM (readOutput cx.enums)) = c.outputs.map withStep) "an output"
  agree ((← (named "constraint").mapM readConstraint) == c.constraints) "a constraint"
  let shapes ← (named "shape").mapM fun s => return ((← splitName s.head).1, s.head.find? (· matches .string _))
  agree (cx.doc.origins.all fun origin => shapes.contains (origin.shape, some (.string origin.file))) "a shape"
  -- Each section is compared with its step, so equal counts leave no room for another.
  every ["derive", "define", "result", "binding", "count", "sum", "fold"] fun kind =>
    agree ((named kind).length = cx.doc.entries.countP fun e => e.kind = kind && e.appliedBy = "")
      s!"how many {kind} steps there are"
  let tables := (← names "table") ++ (← names "clause")
  agree (distinct tables ∧ tables.length = cx.doc.tables.countP (·.appliedBy = "")) "how many tables there are"
  agree ((named "machine").length = c.machine.toList.length) "having a machine"
  agree (sameMembers (← names "apply") cx.doc.applied) "what is applied"

/-- A column has a type that the text states for it: in a heading, or as an output. -/
def Context.compareColumnTypes (cx : Context) (stated : List (String × Option Ty)) : Check Unit := do
  let stated := stated ++ cx.doc.certificate.outputs.map fun o => (o.name, some o.type)
  every (cx.doc.entries.filter (·.tables.all (·.appliedBy = ""))) fun entry =>
      every (entry.tables.flatMap (·.outputs)) fun (x, type) =>
    agree ((x, some type) ∈ stated ∧ stated.all fun (y, other) => y ≠ x || other.all type.agrees) s!"the type of {x}"

def compare (doc : Document) (all : List Section) : Check Unit := do
  let c := doc.certificate
  let applied := doc.entries.filter fun e => e.appliedBy ≠ "" || e.tables.any (·.appliedBy ≠ "")
  let mut cx : Context := {
    doc, types := doc.types, enums := ← all.flatMapM readEnum
    groups := ← (all.filter (·.keyword = "group")).mapM readGroup
    visible := (c.inputs ++ c.fields).map (·.name) ++ applied.flatMap (·.binds.map (·.1)) }
  cx.compareDeclarations all
  let slots ← if doc.entries.any (·.body matches .tally _) then (·.1) <$> @Certificate.checkRule c.strings c
    else pure fun _ => none
  let mut columns := []
  for s in all do
    let bound ← within s!"line {s.line}" <| match s.keyword with
      | "table" | "clause" => cx.compareTable s
      | "derive" | "define" => return [(← cx.compareDefinition s, none)]
      | "count" | "sum" => return [(← cx.compareTally (Slots.get slots · |>.step) s, none)]
      | "result" => cx.compareResult s *> pure []
      | "fold" => cx.compareFold s *> pure []
      | "machine" => cx.compareMachine s *> pure []
      | _ => pure []
    columns := bound ++ columns
    cx := { cx with visible := bound.map (·.1) ++ cx.visible }
  cx.compareColumnTypes columns

/-- The path and pin of each `apply`. -/
def pins (all : List Section) : Check (List (String × String)) :=
  (all.filter (·.keyword = "apply")).mapM fun s => do
    let (_, [_, .string path, .word pin]) ← splitName s.head | unexpected s!"a path and a digest on line {s.line}"
    return (path, pin)

/-- Names are compared in NFC, for which Lean has no tables. These characters are the usual sign of another form. -/
def mayNotBeNfc (all : List Section) : Bool :=
  let ranges := [(0x300, 0x36f), (0x1100, 0x11ff), (0x2126, 0x212b), (0x3099, 0x309a), (0xf900, 0xfaff)]
  all.any fun s => (s.head :: s.body.map (·.tokens)).any <| List.any (p := fun
    | .word w => w.toList.any fun c => 0x300 ≤ c.toNat && ranges.any fun (low, high) => low ≤ c.toNat && c.toNat ≤ high
    | _ => false)

end Recheck.Text
