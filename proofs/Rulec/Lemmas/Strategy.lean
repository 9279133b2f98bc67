import Rulec.Check.Strategy
import Rulec.Lemmas.Condition

/-! A checked strategy gives an answered call for any held values of its class. -/

namespace Rulec

variable {decls : List Decl} {env held : Env} {σ τ : Assignment} {k : HeldClass} {m : Machine} {rule : Rule}

/-- No two of them have one name. -/
def Distinct (decls : List Decl) : Prop := ∀ a ∈ decls, ∀ b ∈ decls, a.name = b.name → a = b

theorem Distinct.extend {α : Type} (distinct : Distinct decls) (known : String → α) (f : Decl → α) {d}
    (mem : d ∈ decls) : extend known (decls.map fun d => (d.name, f d)) d.name = f d := by
  rcases extend_cases decls (·.name) d.name with ⟨other, listed, name, found⟩ | ⟨none, _⟩
  · rw [found, distinct other listed d mem name]
  · exact absurd rfl (none d mem)

variable [Strings]

theorem Distinct.coded (distinct : Distinct decls) (env : Env) : ∃ σ, InputsCoded decls env σ :=
  ⟨_, fun _ => distinct.extend (fun _ => 0) fun d => d.slot.code (env d.name)⟩

theorem InputsCoded.eval_eq {f : Form} (one : InputsCoded decls env σ) (other : InputsCoded decls env τ)
    (over : f.over decls = true) : f.eval σ = f.eval τ := by
  simp only [Form.over, List.all_eq_true, List.any_eq_true, decide_eq_true_eq] at over
  rw [Form.eval, Form.eval]; congr 1
  generalize f.terms = terms at over
  induction terms with
  | nil => rfl
  | cons term rest ih =>
    obtain ⟨⟨d, mem, name⟩, over⟩ := List.forall_mem_cons.mp over
    simp only [Form.sum, ih over, ← name, one d mem, other d mem]

theorem InputsCoded.model (coded : InputsCoded decls env σ) (holds : ∀ d ∈ decls, d.slot.Holds (env d.name)) :
    (Model.ofInputs decls).Holds σ :=
  ⟨List.forall_mem_map.mpr fun d mem => Variable.holds_plain (coded d mem ▸ (holds d mem).mem_domain), Facts.hold_nil⟩

theorem InputsCoded.number {d : Decl} (coded : InputsCoded decls env σ) (mem : d ∈ decls)
    (holds : d.slot.Holds (env d.name)) (number : d.isNumber = true) :
    (d.slot.form d.name).eval σ = (env d.name).number := by
  simp only [Decl.isNumber, Bool.and_eq_true, Bool.not_eq_true'] at number
  exact (holds.eval_form (Ty.not_absent holds.static.1 number.2) (coded d mem)).trans (Kind.amount_ordered number.1 _)

/-- These held values are in the class. -/
def HeldClass.Has (k : HeldClass) (m : Machine) (held : Env) : Prop :=
  ∀ σ, InputsCoded m.held held σ → (k.box m).Holds σ ∧ Facts.Hold k.facts σ

namespace Strategy

variable {w : Strategy}

theorem formula_admitted {d : Decl} {f} (ok : w.checkFormula k m d f = .ok ()) (pos : 0 < d.step)
    (model : (Model.ofInputs m.held).Holds σ) (inside : (k.box m).Holds σ ∧ Facts.Hold k.facts σ) :
    d.admits (.num ((f.eval σ).floor * d.step)) = true := by
  rw [checkFormula] at ok; unpack ok
  obtain ⟨⟨-, number, -⟩, _, -, below, _, -, above⟩ := ok
  have ordered : d.type.kind.ordered = true := (Bool.and_eq_true_iff.mp number).1
  have low : d.slot.bottom ≤ (f.eval σ).floor := Rat.le_floor_iff.mpr <| Rat.not_lt.mp fun h =>
    model.refuted below ⟨inside.1, Facts.hold_append.mpr ⟨inside.2, Cmp.lt_facts (by simpa using h)⟩⟩
  have high : (f.eval σ).floor < d.slot.top + 1 := Rat.floor_lt_iff.mpr <| Rat.not_le.mp fun h =>
    model.refuted above ⟨inside.1, Facts.hold_append.mpr ⟨inside.2,
      Cmp.facts_hold (op := .ge) (decide_eq_true (by rwa [Form.eval_const]))⟩⟩
  have kind : d.slot.kind.ordered = true := ordered
  rw [Slot.bottom, if_pos kind] at low
  rw [Slot.top, if_pos kind, Int.lt_add_one_iff] at high
  simp only [Decl.admits, Bool.and_eq_true, decide_eq_true_eq]
  exact ⟨⟨⟨ordered, (ceil_div_le pos).mp low⟩, (le_floor_div pos).mp high⟩, Multiple.test ⟨_, rfl⟩ pos⟩

theorem constraint_holds {c index} (ok : w.checkConstraint k rule m c index = .ok ())
    (holds : ∀ d ∈ rule.inputs, d.slot.Holds (env d.name)) (coded : InputsCoded rule.inputs env σ)
    (inside : (k.box m).Holds σ ∧ Facts.Hold k.facts σ) (chosen : (w.choice rule m).Holds σ) : c.holds env = true := by
  rw [checkConstraint] at ok; unpack ok
  obtain ⟨left, foundLeft, right, foundRight, tree, -, ok⟩ := ok
  have side {x d} (found : rule.inputs.find? (fun d => d.name = x && d.isNumber) = some d) :
      (d.slot.form d.name).eval σ = (env x).number := by
    have mem := List.mem_of_find?_eq_some found
    obtain ⟨rfl, number⟩ : d.name = x ∧ d.isNumber = true := by simpa using List.find?_some found
    exact coded.number mem (holds d mem) number
  refine Classical.byContradiction fun broken => ?_
  obtain ⟨op, mem, opposite⟩ := Cmp.exists_opposite broken
  exact (coded.model holds).refuted (ok op mem) ⟨Box.holds_append.mpr ⟨inside.1, chosen.1⟩, Facts.hold_append.mpr
    ⟨Facts.hold_append.mpr ⟨inside.2, chosen.2⟩, Cmp.facts_hold (by rwa [side foundLeft, side foundRight])⟩⟩

/-- What the strategy gives an input, if `σ` has the codes of the held values. -/
def value (w : Strategy) (m : Machine) (held : Env) (σ : Assignment) (d : Decl) : Value :=
  match w.formulas.lookup d.name with
  | some f => .num ((f.eval σ).floor * d.step)
  | none => if d ∈ m.held then held d.name else w.call.inputs d.name

theorem answered {conditions state} (ok : w.checkAnswered k rule conditions m state = .ok ())
    (answersBy : rule.AnswersBy conditions) (steps : ∀ d ∈ rule.inputs, 0 < d.step)
    (inputs : m.held ⊆ rule.inputs) (admitted : ∀ d ∈ m.held, d.admits (held d.name) = true) (has : k.Has m held) :
    ∃ call answer, (rule.run call).result = .ok answer ∧ (∀ d ∈ m.held, call.inputs d.name = held d.name)
      ∧ call.inputs m.input.name = state ∧ ∀ σ, InputsCoded rule.inputs call.inputs σ → (w.choice rule m).Holds σ := by
  rw [checkAnswered] at ok; unpack ok
  obtain ⟨nodup, ⟨carried, rfl⟩, constants, ⟨lists, takes⟩, formulas, constraints, met⟩ := ok
  have distinct : Distinct rule.inputs := fun a ha b hb => eq_of_nodup_map nodup ha hb
  obtain ⟨τ, codes⟩ := Distinct.coded (decls := m.held) (fun a ha b hb => distinct a (inputs ha) b (inputs hb)) held
  have formula {d f} (mem : d ∈ rule.inputs) (found : w.formulas.lookup d.name = some f) :
      w.checkFormula k m d f = .ok () :=
    formulas (d, f) (List.mem_filterMap.mpr ⟨d, mem, by rw [found]; rfl⟩)
  have suits {d f} (mem : d ∈ rule.inputs) (found : w.formulas.lookup d.name = some f) :
      d ∉ m.held ∧ f.over m.held = true := by
    have ok := formula mem found
    rw [checkFormula] at ok; unpack ok; exact ⟨ok.1.1, ok.1.2.2⟩
  obtain ⟨env, values⟩ : ∃ env : Env, ∀ d ∈ rule.inputs, env d.name = w.value m held τ d :=
    ⟨_, fun _ => distinct.extend held (w.value m held τ)⟩
  have kept d (mem : d ∈ m.held) : env d.name = held d.name := by
    rw [values d (inputs mem), value]
    split
    · exact absurd mem (suits (inputs mem) ‹_›).1
    · exact if_pos mem
  have given d (mem : d ∈ w.fixed rule m) : env d.name = w.call.inputs d.name := by
    simp only [fixed, List.mem_filter, Bool.and_eq_true, decide_eq_true_eq, Option.isNone_iff_eq_none] at mem
    simp only [values d mem.1, value, mem.2.2, if_neg mem.2.1]
  have admits d (mem : d ∈ rule.inputs) : d.admits (env d.name) = true := by
    rw [values d mem, value]
    split <;> rename_i found
    · exact formula_admitted (formula mem found) (steps d mem)
        (codes.model fun d mem => Decl.holds (admitted d mem) (steps d (inputs mem))) (has τ codes)
    · split
      · exact admitted d ‹_›
      · exact List.all_eq_true.mp constants d (by simp [fixed, *])
  have heldCoded {σ} (coded : InputsCoded rule.inputs env σ) : InputsCoded m.held held σ :=
    fun d mem => kept d mem ▸ coded d (inputs mem)
  have chosen σ (coded : InputsCoded rule.inputs env σ) : (w.choice rule m).Holds σ := by
    refine ⟨List.forall_mem_map.mpr fun d mem => IntSet.mem_point.mpr
      (given d mem ▸ coded d (List.mem_filter.mp mem).1), List.forall_mem_flatMap.mpr fun (d, f) mem => ?_⟩
    obtain ⟨_, listed, found⟩ := List.mem_filterMap.mp mem
    obtain ⟨_, found, ⟨⟩⟩ := Option.map_eq_some_iff.mp found
    have code : σ d.name = (f.eval σ).floor := by
      rw [coded d listed, values d listed, value, found, (heldCoded coded).eval_eq codes (suits listed found).2]
      exact Slot.code_num (s := d.slot) (steps d listed) _
    have below := Rat.floor_le (f.eval σ)
    have above := Rat.lt_floor_add_one (f.eval σ)
    rw [Rat.intCast_add] at above
    refine Facts.hold_append.mpr ?_
    constructor <;> refine Cmp.facts_hold (decide_eq_true ?_)
    all_goals simp only [Form.eval_sub, Form.eval_var, Form.eval_const, code]; grind
  obtain ⟨σ, coded⟩ := distinct.coded env
  have inBounds : rule.inBounds { inputs := env } = true := by
    simp only [Rule.inBounds, Bool.and_eq_true, List.all_eq_true]
    refine ⟨⟨admits, lists⟩, fun c mem => ?_⟩
    obtain ⟨index, found⟩ := List.getElem?_of_mem mem
    exact constraint_holds (constraints (c, index) (List.mem_zipIdx_iff_getElem?.mpr found))
      (fun d mem => Decl.holds (admits d mem) (steps d mem)) coded (has σ (heldCoded coded)) (chosen σ coded)
  obtain ⟨_, result⟩ := answersBy _ inBounds takes fun c mem ⟨σ, holds, coded, broken⟩ => by
    have ok := met c mem
    rw [checkCondition] at ok; unpack ok
    obtain ⟨_, -, ok⟩ := ok
    have inside := has σ (heldCoded coded)
    exact holds.refuted ok ⟨Box.holds_append.mpr ⟨Box.holds_append.mpr ⟨inside.1, (chosen σ coded).1⟩, broken⟩,
      Facts.hold_append.mpr ⟨inside.2, (chosen σ coded).2⟩⟩
  exact ⟨_, _, result, kept, given _ carried, chosen⟩

end Strategy

end Rulec
