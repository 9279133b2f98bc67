import Recheck.Json
import Rulec.Check.Basic

/-! Takes JSON apart. JSON of the wrong form fails the check `unreadable`. -/

namespace Recheck

open Rulec

def malformed {α : Type} (wanted : String) : Check α := fail "unreadable" s!"expected {wanted}"

def natOf (digits : List Char) : Option Nat :=
  if digits.isEmpty || !digits.all Char.isDigit || maxDigits < digits.length then none
  else some (digits.foldl (fun n c => n * 10 + (c.toNat - '0'.toNat)) 0)

/-- Days from 1970-01-01. -/
def dayNumber (year month day : Nat) : Option Int :=
  let leap := year % 4 = 0 && (year % 100 ≠ 0 || year % 400 = 0)
  let months := [31, if leap then 29 else 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
  let past := year - 1
  if year = 0 ∨ month = 0 ∨ day = 0 ∨ months.getD (month - 1) 0 < day then none
  else some ((past * 365 + past / 4 - past / 100 + past / 400 + (months.take (month - 1)).sum + day : Nat) - 719163)

def dateOf : List Char → Option Int
  | [a, b, c, d, '-', e, f, '-', g, h] => do dayNumber (← natOf [a, b, c, d]) (← natOf [e, f]) (← natOf [g, h])
  | _ => none

/-- Minutes from midnight, up to 24:00. -/
def timeOf : List Char → Option Nat
  | [a, b, ':', c, d] => do
    let (hours, minutes) := (← natOf [a, b], ← natOf [c, d])
    if minutes < 60 ∧ hours * 60 + minutes ≤ 24 * 60 then some (hours * 60 + minutes) else none
  | _ => none

namespace Json

def asText : Json → Check String
  | .text s => .ok s
  | _ => malformed "a string"

def asBool : Json → Check Bool
  | .bool b => .ok b
  | _ => malformed "true or false"

def asInt : Json → Check Int
  | .int n => .ok n
  | _ => malformed "an integer"

def asNat : Json → Check Nat
  | .int (.ofNat n) => .ok n
  | _ => malformed "an integer that is not negative"

def asRat (json : Json) : Check Rat := do
  let (sign, chars) := match (← json.asText).toList with
    | '-' :: rest => (-1, rest)
    | chars => ((1 : Int), chars)
  let (above, below) := chars.span (· ≠ '/')
  match natOf above, if below.isEmpty then some 1 else natOf below.tail with
  | some n, some 1 => return (sign * n : Int)
  | some n, some (d + 1) => return mkRat (sign * n) (d + 1)
  | _, _ => malformed "a rational"

def asList {α : Type} (item : Json → Check α) : Json → Check (List α)
  | .list items => items.mapM item
  | _ => malformed "a list"

def asPair {α β : Type} (first : Json → Check α) (second : Json → Check β) : Json → Check (α × β)
  | .list [a, b] => return (← first a, ← second b)
  | _ => malformed "a list of two"

def asObject {α : Type} (item : Json → Check α) : Json → Check (List (String × α))
  | .object entries => entries.mapM fun (key, json) => return (key, ← item json)
  | _ => malformed "an object"

def orNull {α : Type} (item : Json → Check α) : Json → Check (Option α)
  | .null => .ok none
  | json => some <$> item json

def find? (key : String) : Json → Option Json
  | .object entries => entries.lookup key
  | _ => none

def read {α : Type} (json : Json) (key : String) (item : Json → Check α) : Check α :=
  match json.find? key with
  | some found => within key (item found)
  | none => malformed s!"an object with the key {key}"

def read? {α : Type} (json : Json) (key : String) (item : Json → Check α) : Check (Option α) :=
  (json.find? key).mapM fun found => within key (item found)

def asOneOf {α : Type} (options : List (String × α)) (json : Json) : Check α := do
  need (options.lookup (← json.asText)) "unreadable" s!"expected one of {options.map (·.1)}"

end Json

end Recheck
