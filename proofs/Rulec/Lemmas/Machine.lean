import Rulec.Check.Machine
import Rulec.Lemmas.Confine
import Rulec.Lemmas.Reach
import Rulec.Lemmas.Strategy

/-! Every run of a machine follows the checked edges of its class of held values. -/

namespace Rulec

variable {k : HeldClass} {m : Machine} {rule : Rule} {held env : Env} {s t : Value} {answers : List Env}

/-- Each of these states has evidence, and its successors are among them. -/
def HeldClass.Closed (k : HeldClass) (states : List Value) : Prop :=
  ∀ s ∈ states, (k.states.lookup s).isSome = true ∧ ∀ t ∈ k.next s, t ∈ states

theorem HeldClass.closure_sound {seeds found} (ok : k.closure seeds = .ok found) :
    (∀ s ∈ seeds, s ∈ found) ∧ k.Closed found := by
  rw [closure] at ok; unpack ok
  obtain ⟨h, rfl⟩ := ok
  simpa only [Closed, List.all_eq_true, decide_eq_true_eq, Bool.and_eq_true] using h

/-- A call of a run. -/
structure Machine.Calls (m : Machine) (rule : Rule) (held : Env) (call : Call) (answer : Env) : Prop where
  held : ∀ d ∈ m.held, call.inputs d.name = held d.name
  result : (rule.run call).result = .ok answer

/-- Each call from a state with evidence, if it passes `test`, answers one of that state's `edges`. -/
def HeldClass.Follows (k : HeldClass) (m : Machine) (rule : Rule) (held : Env) (test : Env → Bool)
    (edges : Value → List Value) : Prop :=
  ∀ call answer, m.Calls rule held call answer → (k.states.lookup (call.inputs m.input.name)).isSome = true →
    test answer = true →
    m.output.value answer ∈ edges (call.inputs m.input.name)

theorem Machine.Run.stays {states} (run : m.Run rule held s answers t)
    (follows : k.Follows m rule held (fun _ => true) k.next)
    (closed : k.Closed states) (mem : s ∈ states) : t ∈ states := by
  induction run with
  | stay => exact mem
  | call call same result _ ih => exact ih ((closed _ mem).2 _ (follows call _ ⟨same, result⟩ (closed _ mem).1 rfl))

theorem Machine.Run.rests (run : m.Run rule held s answers t) (follows : k.Follows m rule held (fun _ => true) k.next)
    (known : (k.states.lookup s).isSome = true) (still : ∀ t ∈ k.next s, t = s) : t = s :=
  List.mem_singleton.mp (run.stays follows (List.forall_mem_singleton.mpr ⟨known, by simpa using still⟩) (.head _))

theorem Machine.Run.count {test edges reached later} (run : m.Run rule held s answers t)
    (follows : k.Follows m rule held (fun _ => true) k.next) (marked : k.Follows m rule held test edges)
    (closed : k.Closed reached) (closedLater : k.Closed later) (enters : ∀ s ∈ reached.flatMap edges, s ∈ later)
    (quiet : ∀ s ∈ later, edges s = []) : (s ∈ reached → answers.countP test ≤ 1)
    ∧ (s ∈ later → answers.countP test = 0) := by
  induction run with
  | stay => simp
  | @call call answer _ _ same result _ ih =>
    have next {states} (closed : k.Closed states) mem :=
      (closed _ mem).2 _ (follows call _ ⟨same, result⟩ (closed _ mem).1 rfl)
    have mark {states} (closed : k.Closed states) mem := marked call _ ⟨same, result⟩ (closed _ mem).1
    rw [List.countP_cons]
    split <;> rename_i passes
    · refine ⟨fun mem => ?_, fun mem => ?_⟩
      · rw [ih.2 (enters _ (List.mem_flatMap.mpr ⟨_, mem, mark closed mem passes⟩))]; exact Nat.le_refl _
      · simpa [quiet _ mem] using mark closedLater mem passes
    · exact ⟨fun mem => ih.1 (next closed mem), fun mem => ih.2 (next closedLater mem)⟩

def Cut.Holds (c : Cut) (σ : Assignment) : Prop := c.op.holds (c.form.eval σ) c.bound = true

theorem cutsCover_sound {fuel lists} (covers : cutsCover fuel lists = true) (σ : Assignment) :
    ∃ cuts ∈ lists, ∀ c ∈ cuts, c.Holds σ := by
  fun_induction cutsCover fuel lists with
  | case1 fuel first rest others ih =>
    let above := decide (first.bound < first.form.eval σ)
    obtain ⟨tail, mem, holds⟩ := ih above (List.all_eq_true.mp covers above (by simp))
    obtain ⟨cuts, listed, is⟩ := List.mem_filterMap.mp mem
    split at is <;> cases is
    obtain ⟨tail, rfl⟩ := List.head?_eq_some_iff.mp ‹_›
    refine ⟨_, listed, List.forall_mem_cons.mpr ⟨?_, holds⟩⟩
    simp only [Cut.Holds, Cut.op, above]
    split <;> simp only [Cmp.holds] <;> grind
  | case2 => exact ⟨[], of_decide_eq_true covers, List.forall_mem_nil _⟩

variable [Strings] {slots : Slots} {model : Model} {σ : Assignment} {conditions : List Condition}

theorem classesCover_sound {decls classes} (covers : classesCover decls classes = true)
    (inside : ∀ d ∈ decls, d.slot.Holds (held d.name)) (σ : Assignment) :
    ∃ k ∈ classes, (∀ c ∈ k.cuts, c.Holds σ) ∧ ∀ d ∈ decls, d.slot.code (held d.name) ∈ k.codes d := by
  induction decls generalizing classes with
  | nil =>
    obtain ⟨_, mem, holds⟩ := cutsCover_sound covers σ
    obtain ⟨k, listed, rfl⟩ := List.mem_map.mp mem
    exact ⟨k, listed, holds, List.forall_mem_nil _⟩
  | cons d rest ih =>
    rw [List.forall_mem_cons] at inside
    simp only [classesCover, Bool.and_eq_true, List.all_eq_true] at covers
    obtain ⟨set, listed, mem⟩ := IntSet.mem_unionOf.mp (IntSet.mem_of_subset covers.1 inside.1.mem_domain)
    obtain ⟨k, found, cuts, others⟩ := ih (covers.2 set listed) inside.2
    simp only [List.mem_filter, decide_eq_true_eq] at found
    exact ⟨k, found.1, cuts, List.forall_mem_cons.mpr ⟨found.2 ▸ mem, others⟩⟩

theorem Output.acceptedBox_holds {o : Output} {cell box} (ok : o.acceptedBox slots cell = .ok box)
    (hold : slots.Hold env)
    (typed : o.wellTyped slots.scope = true) (coded : slots.Coded env σ) (rounded : o.Coded slots env σ)
    (accepts : cell.accepts (o.value env) = true) : box.Holds σ := by
  have bound : (slots.scope o.source).isSome = true := Option.isSome_of_any (Bool.and_eq_true_iff.mp typed).1
  have operand := hold.get bound
  rw [acceptedBox] at ok
  split at ok <;> rename_i rounding
  · unpack ok
    obtain ⟨reads, rfl⟩ := ok
    simpa [coded.get bound, operand.mem_accepted reads, Output.value_plain rounding] using accepts
  split at ok <;> rename_i optional <;> unpack ok
  · subst ok
    by_cases absent : env o.source = .absent
    · rw [Output.value_absent absent] at accepts
      simp [coded.get bound, absent, accepts]
    · have other : cell ≠ .oneOf [.absent] := by
        rintro rfl; simp [(Output.value_present typed hold rounding absent).1, Cell.accepts] at accepts
      simp [coded.get bound, other, operand.mem_present.mpr absent]
  · obtain ⟨reads, rfl⟩ := ok
    have optional : o.type.optional = false := by simpa using optional
    have holds := (Output.value_present typed hold rounding
      (Ty.not_absent (Output.rounds typed hold.scope rounding).2.1 optional)).2
    simpa [rounded _ _ rounding optional, holds.mem_accepted reads] using accepts

/-- The machine is of a checked rule, and the held values are admitted and in the class. -/
structure HeldClass.Setting (k : HeldClass) (m : Machine) (rule : Rule) (slots : Slots) (model : Model) (held : Env) :
    Prop where
  answer : ∀ call env, (rule.run call).result = .ok env → Answer rule slots model call env
  steps : ∀ d ∈ rule.inputs, 0 < d.step
  input : m.input ∈ rule.inputs
  inputs : ∀ d ∈ m.held, d ∈ rule.inputs ∧ d.name ≠ m.input.name
  unique : ∀ d ∈ rule.inputs, ∀ h ∈ m.held, h.name = d.name → h = d
  plain : m.output.rounding = none
  admitted : ∀ d ∈ m.held, d.admits (held d.name) = true
  inside : ∀ d ∈ m.held, d.slot.code (held d.name) ∈ k.codes d
  cuts : ∀ σ, InputsCoded m.held held σ → Facts.Hold k.facts σ

namespace HeldClass.Setting

theorem has (setting : k.Setting m rule slots model held) : k.Has m held := fun σ coded =>
  ⟨List.forall_mem_map.mpr fun d mem => coded d mem ▸ setting.inside d mem, setting.cuts σ coded⟩

theorem edge {call e box facts} (setting : k.Setting m rule slots model held) (calls : m.Calls rule held call env)
    (ok : Edges.check e m slots model (k.start m (call.inputs m.input.name) ++ box) (k.facts ++ facts) = .ok ())
    (extra : ∀ σ, InputsCoded rule.inputs call.inputs σ → slots.Coded env σ →
      (∀ o ∈ rule.outputs, o.Coded slots env σ) → box.Holds σ ∧ Facts.Hold facts σ) :
    m.output.value env ∈ e.next := by
  have answer := setting.answer call env calls.result
  obtain ⟨σ, holds, inputs, coded, rounded⟩ := answer.coded
  have inside := setting.has σ fun d mem => calls.held d mem ▸ inputs d (setting.inputs d mem).1
  have extra := extra σ inputs coded rounded
  rw [Edges.check] at ok; unpack ok
  rw [Output.value_plain setting.plain]
  refine Classical.byContradiction fun out => holds.refuted ok.2 ⟨?_, Facts.hold_append.mpr ⟨inside.2, extra.2⟩⟩
  exact Box.holds_append.mpr
    ⟨Box.holds_append.mpr ⟨Box.holds_cons.mpr ⟨IntSet.mem_point.mpr (inputs _ setting.input), inside.1⟩, extra.1⟩,
      (Slots.box_holds answer.hold coded ok.1).mpr (by simpa [Cell.accepts] using out)⟩

theorem follows (setting : k.Setting m rule slots model held)
    (ok : ∀ entry ∈ k.states, entry.2.check m slots model (k.start m entry.1) k.facts = .ok ()) :
    k.Follows m rule held (fun _ => true) k.next := by
  intro call answer calls known _
  obtain ⟨ev, found⟩ := Option.isSome_iff_exists.mp known
  rw [HeldClass.next, found]
  exact setting.edge (box := []) (facts := []) calls (by simpa using ok _ (mem_of_lookup found))
    fun _ _ _ _ => ⟨Box.holds_nil, Facts.hold_nil⟩

theorem once {reached line o cell} (setting : k.Setting m rule slots model held) (output : o ∈ rule.outputs)
    (ok : k.checkOnce m slots model reached line o cell = .ok ())
    (follows : k.Follows m rule held (fun _ => true) k.next)
    (closed : k.Closed reached) (start : s ∈ reached) (run : m.Run rule held s answers t) :
    answers.countP (fun answer => cell.accepts (o.value answer)) ≤ 1 := by
  rw [checkOnce] at ok; unpack ok
  obtain ⟨box, accepted, edges, later, closure, quiet⟩ := ok
  obtain ⟨enters, closedLater⟩ := closure_sound closure
  refine (run.count follows (fun call env calls known accepts => ?_) closed closedLater enters
    (by simpa using quiet)).1 start
  obtain ⟨ev, found⟩ := Option.isSome_iff_exists.mp known
  obtain ⟨e, listed, ok⟩ := edges _ (mem_of_lookup found)
  have answer := setting.answer call env calls.result
  rw [nextOnce, found, Option.bind_some, listed]
  exact setting.edge (facts := []) calls (by simpa using ok) fun σ _ coded rounded =>
    ⟨Output.acceptedBox_holds accepted answer.hold (answer.outputs o output).1 coded (rounded o output) accepts,
      Facts.hold_nil⟩

/-- A call that serves its class can be made with the run's own held values instead. -/
theorem replay {call} (setting : k.Setting m rule slots model held)
    (served : k.ignores rule m (k.loose m call) = true)
    (inside : ∀ d ∈ m.held, d.slot.code (call.inputs d.name) ∈ k.codes d) (result : (rule.run call).result = .ok env) :
    ∃ other answer, m.Calls rule held other answer ∧ other.inputs m.input.name = call.inputs m.input.name
      ∧ m.output.value answer = m.output.value env := by
  simp only [ignores, Bool.and_eq_true, decide_eq_true_eq] at served
  generalize rule.reached _ = varying at served
  obtain ⟨⟨confines, apart⟩, loose⟩ := served
  have admitted := Rule.inBounds_of_answer result
  simp only [Rule.inBounds, Bool.and_eq_true, List.all_eq_true] at admitted
  have alike := Rule.Alike.extend (rule := rule) (varying := varying) (env := call.inputs)
    ⟨fun _ _ => rfl, fun _ _ => rfl⟩
    m.held (·.name) (call.inputs ·.name) (held ·.name) fun d mem => by
      have listed := (setting.inputs d mem).1
      have theirs := Decl.holds (admitted.1.1 d listed) (setting.steps d listed)
      have ours := Decl.holds (setting.admitted d mem) (setting.steps d listed)
      cases fixes : k.fixes d (call.inputs d.name)
      · have loose := List.all_eq_true.mp loose d (List.mem_filter.mpr ⟨mem, by simp [fixes]⟩)
        simp only [Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true] at loose
        refine .inr ⟨loose.1, fun cell tested => ?_⟩
        have uniform := loose.2 _ tested
        simp only [ne_eq, not_true, decide_false, Bool.false_or, HeldClass.uniform,
          Bool.and_eq_true, Bool.or_eq_true] at uniform
        rw [Bool.eq_iff_iff, ← theirs.mem_accepted uniform.1, ← ours.mem_accepted uniform.1]
        rcases uniform.2 with all | none
        · exact iff_of_true (IntSet.mem_of_subset all (inside d mem)) (IntSet.mem_of_subset all (setting.inside d mem))
        · exact iff_of_false (fun h => by simp [IntSet.meets_of_mem (inside d mem) h] at none)
            fun h => by simp [IntSet.meets_of_mem (setting.inside d mem) h] at none
      · rw [HeldClass.fixes, Bool.and_eq_true] at fixes
        exact .inl (ours.code_inj fixes.1
          (IntSet.mem_point.mp (IntSet.mem_of_subset fixes.2 (setting.inside d mem)))).symm
  rw [extend_self] at alike
  obtain ⟨answer, result, alike⟩ := alike.run confines (fun d mem => by
    rcases extend_cases m.held (·.name) d.name with ⟨h, listed, name, found⟩ | ⟨_, found⟩ <;> rw [found]
    · exact setting.unique d mem h listed name ▸ setting.admitted h listed
    · exact admitted.1.1 d mem) result
  refine ⟨_, answer, ⟨fun d mem => ?_, result⟩, ?_, by simp only [Output.value_plain setting.plain, alike.same _ apart]⟩
  · rcases extend_cases m.held (·.name) d.name with ⟨_, _, name, found⟩ | ⟨none, _⟩
    · exact (found ..).trans (congrArg held name)
    · exact absurd rfl (none d mem)
  · rcases extend_cases m.held (·.name) m.input.name with ⟨d, mem, name, _⟩ | ⟨_, found⟩
    · exact absurd name (setting.inputs d mem).2
    · exact found ..

/-- A checked strategy leads to its next state with the run's own held values. -/
theorem strategy {w} (setting : k.Setting m rule slots model held) (answersBy : rule.AnswersBy conditions)
    (ok : k.checkStrategy rule conditions m slots model s w = .ok ()) :
    ∃ call answer, m.Calls rule held call answer ∧ call.inputs m.input.name = s ∧ m.output.value answer = w.next := by
  rw [checkStrategy] at ok; unpack ok
  obtain ⟨answered, tree, -, ok⟩ := ok
  obtain ⟨call, answer, result, kept, rfl, chosen⟩ :=
    Strategy.answered answered answersBy setting.steps (fun d mem => (setting.inputs d mem).1)
      setting.admitted setting.has
  exact ⟨call, answer, ⟨kept, result⟩, rfl,
    List.mem_singleton.mp (setting.edge ⟨kept, result⟩ ok fun σ coded _ _ => chosen σ coded)⟩

/-- Each of the class's moves can be made with the run's own held values. -/
theorem moves {c : Certificate} {t} (setting : k.Setting m c.rule slots model held)
    (answersBy : c.rule.AnswersBy conditions)
    (strategies : ∀ entry ∈ k.strategies, k.checkStrategy c.rule conditions m slots model entry.1 entry.2 = .ok ())
    (ok : k.checkCalls c.runner m = .ok ()) (mem : (s, t) ∈ k.moves c.runner m) :
    ∃ call answer, m.Calls c.rule held call answer ∧ call.inputs m.input.name = s ∧ m.output.value answer = t := by
  rcases List.mem_append.mp mem with mem | mem
  · obtain ⟨entry, listed, same⟩ := List.mem_map.mp mem
    cases same
    exact setting.strategy answersBy (strategies _ listed)
  obtain ⟨⟨state, call⟩, listed, same⟩ := List.mem_filterMap.mp mem
  rw [checkCalls] at ok; unpack ok
  obtain ⟨start, inside⟩ := ok.1 _ listed
  have served := List.all_eq_true.mp ok.2.1 _ (List.mem_eraseDups.mpr (List.mem_map_of_mem listed))
  cases answered : c.runner.answer call <;> simp only [answered] at same <;> cases same
  obtain ⟨other, answer, calls, same, next⟩ :=
    setting.replay served (by simpa using inside) (Certificate.answer_sound answered).1
  exact ⟨other, answer, calls, same.trans start, next⟩

end HeldClass.Setting

omit [Strings] in
theorem Machine.finishes_sound {moves fuel} (ok : m.finishes moves fuel s = .ok ())
    (real : ∀ s t, (s, t) ∈ moves →
      ∃ call answer, m.Calls rule held call answer ∧ call.inputs m.input.name = s ∧ m.output.value answer = t) :
    ∃ answers, ∃ t ∈ m.final, m.Run rule held s answers t := by
  induction fuel generalizing s with
  | zero => exact (fail_ok.mp ok).elim
  | succ fuel ih =>
    rw [Machine.finishes] at ok
    split at ok
    · exact ⟨[], s, ‹_›, .stay s⟩
    unpack ok
    obtain ⟨_, found, ok⟩ := ok
    obtain ⟨call, answer, calls, rfl, rfl⟩ := real _ _ (mem_of_lookup found)
    obtain ⟨answers, t, final, run⟩ := ih ok
    exact ⟨answer :: answers, t, final, .call call calls.held calls.result run⟩

/-- The machine's claims, for runs with these held values, except those that are undecided. -/
structure MachineEvidence.Keeps (ev : MachineEvidence) (rule : Rule) (held : Env) (answers : List Env) (s : Value) :
    Prop where
  final : "final" ∉ ev.undecided → s ∈ ev.machine.final → ∀ more t, ev.machine.Run rule held s more t → t = s
  never : ∀ (i : Nat) banned after, ev.machine.never[i]? = some (banned, after) →
    s!"never:{i}" ∉ ev.undecided → s ∈ after →
    ∀ more t, ev.machine.Run rule held s more t → t ∉ banned
  once : ∀ (i : Nat) o cell, ev.machine.once[i]? = some (o, cell) → s!"once:{i}" ∉ ev.undecided →
    answers.countP (fun answer => cell.accepts (o.value answer)) ≤ 1
  finish : "finish" ∉ ev.undecided → ev.machine.final ≠ [] → ev.machine.CanStart rule held →
    ∃ more, ∃ t ∈ ev.machine.final, ev.machine.Run rule held s more t

theorem MachineEvidence.check_sound {ev : MachineEvidence} {c : Certificate}
    (ok : ev.check c.runner conditions slots model = .ok ()) (answersBy : c.rule.AnswersBy conditions)
    (answer : ∀ call env, (c.rule.run call).result = .ok env → Answer c.rule slots model call env)
    (steps : ∀ d ∈ c.rule.inputs, 0 < d.step)
    (admitted : ∀ d ∈ ev.machine.held, d.admits (held d.name) = true)
    (run : ev.machine.Run c.rule held ev.machine.initial answers s) :
    ev.Keeps c.rule held answers s := by
  rw [MachineEvidence.check, show c.runner.indexed.rule = c.rule from rfl] at ok; unpack ok
  obtain ⟨⟨input, inputs, unique, plain, outputs⟩, over, covers, ok⟩ := ok
  simp only [List.all_eq_true, Bool.and_eq_true, Bool.or_eq_true, decide_eq_true_eq] at inputs unique outputs over
  obtain ⟨τ, codes⟩ := Distinct.coded (decls := ev.machine.held)
    (fun a ha b hb name => (unique b (inputs b hb).1 a ha).resolve_left (· name)) held
  obtain ⟨k, mem, cuts, inside⟩ := classesCover_sound covers
    (fun d mem => Decl.holds (admitted d mem) (steps d (inputs d mem).1)) τ
  have setting : k.Setting ev.machine c.rule slots model held :=
    ⟨answer, steps, input, inputs, fun d mem h listed name =>
      (unique d mem h listed).resolve_left (· name), plain, admitted, inside,
      fun σ coded => List.forall_mem_flatMap.mpr fun c listed => Cmp.facts_hold (by
        rw [coded.eval_eq codes (over k mem c listed), Form.eval_const]; exact cuts c listed)⟩
  have ok := ok k mem
  rw [HeldClass.check] at ok; unpack ok
  obtain ⟨reached, closure, edges, final, never, once, finish⟩ := ok
  obtain ⟨initial, closed⟩ := HeldClass.closure_sound closure
  have follows := setting.follows edges
  have here := run.stays follows closed (initial _ (.head _))
  refine ⟨fun decided ended more t onward => ?_, fun i banned after line decided seen more t onward => ?_,
    fun i o cell line decided => ?_, fun decided some ⟨call, answer, kept, start, result⟩ => ?_⟩
  · exact onward.rests follows (closed s here).1
      (by simpa [ended] using List.all_eq_true.mp (final.resolve_left decided) s here)
  · obtain ⟨later, closure, clear⟩ := never ((banned, after), i) (List.mem_zipIdx_iff_getElem?.mpr line)
    obtain ⟨seeds, closed⟩ := HeldClass.closure_sound closure
    exact of_decide_eq_true (List.all_eq_true.mp (clear.resolve_left decided) t
      (onward.stays follows closed (seeds s (by simp [here, seen]))))
  · have ok := once ((o, cell), i) (List.mem_zipIdx_iff_getElem?.mpr line)
    rw [if_neg decided] at ok
    exact setting.once (outputs _ (List.mem_of_getElem? line)) ok follows closed (initial _ (.head _)) run
  · have first := follows call answer ⟨kept, result⟩ (start ▸ (closed _ (initial _ (.head _))).1) rfl
    rw [if_neg (not_or.mpr ⟨decided, not_or.mpr ⟨some, List.ne_nil_of_mem (start ▸ first)⟩⟩)] at finish
    unpack finish
    exact Machine.finishes_sound (finish.2.2 s here) fun _ _ => setting.moves answersBy finish.1 finish.2.1

end Rulec
