// base/system.h for Windows 10 and later. The program's manifest makes UTF-8 its code page, so the C library
// and the functions that end in A take the same text as GLib does.
#include "base/system.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <io.h>
#include <stdatomic.h>
#include <stdio.h>
#include <windows.h>

// ---- The program ----

void ct_system_start(void) {
    _fmode = _O_BINARY;
    (void)_setmode(_fileno(stdout), _O_BINARY);
    SetConsoleOutputCP(CP_UTF8);
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode = 0;
    if (GetConsoleMode(errors, &mode))
        SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

// A console that a user types in also has the shell.
bool ct_is_started_from_desktop(void) {
    DWORD processes[2];
    return GetConsoleProcessList(processes, G_N_ELEMENTS(processes)) == 1;
}

bool ct_open_in_browser(const char *address, GError **error) {
    enum { LAST_ERROR_CODE = 32 };
    if ((INT_PTR)ShellExecuteA(NULL, "open", address, NULL, NULL, SW_SHOWNORMAL) > LAST_ERROR_CODE)
        return true;
    g_autofree char *cause = g_win32_error_message((int)GetLastError());
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, cause);
    return false;
}

void ct_lower_thread_priority(void) {
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL);
}

// ---- Files ----

// Opens a file or a folder only to ask about it, which hinders no other program.
static HANDLE open_to_ask(const char *path) {
    return CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

bool ct_identify_file(const char *path, ct_file_id *id) {
    HANDLE file = open_to_ask(path);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    BY_HANDLE_FILE_INFORMATION about = {0};
    bool is_known = GetFileInformationByHandle(file, &about);
    FILE_BASIC_INFO times = {0};
    GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times);
    CloseHandle(file);
    // Windows counts tenths of a microsecond from 1601.
    const int64_t unix_epoch_us = 11644473600 * G_USEC_PER_SEC;
    *id = (ct_file_id){about.dwVolumeSerialNumber, (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow,
                       MAX(times.ChangeTime.QuadPart, times.LastWriteTime.QuadPart) / 10 - unix_epoch_us};
    return is_known;
}

// Returns NULL if the path does not exist.
static char *final_path(const char *path) {
    HANDLE file = open_to_ask(path);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    DWORD letters = GetFinalPathNameByHandleW(file, NULL, 0, 0) + 1;
    g_autofree wchar_t *wide = g_new0(wchar_t, letters);
    GetFinalPathNameByHandleW(file, wide, letters, 0);
    CloseHandle(file);
    g_autofree char *text = g_utf16_to_utf8(wide, -1, NULL, NULL, NULL);
    // It comes as \\?\C:\folder, or as \\?\UNC\server\share.
    if (text && g_str_has_prefix(text, "\\\\?\\UNC\\"))
        return g_strconcat("\\\\", text + strlen("\\\\?\\UNC\\"), NULL);
    return text && g_str_has_prefix(text, "\\\\?\\") ? g_strdup(text + strlen("\\\\?\\")) : NULL;
}

// Resolves the longest start of the path that exists, and keeps the rest.
char *ct_real_path(const char *path) {
    char *whole = g_canonicalize_filename(path, NULL);
    const char *past_root = g_path_skip_root(whole);
    for (const char *end = whole + strlen(whole); past_root && end >= past_root; end--) {
        if (*end && !G_IS_DIR_SEPARATOR(*end) && end > past_root)
            continue;
        g_autofree char *start = g_strndup(whole, end - whole), *real = final_path(start);
        if (real) {
            char *joined = g_build_filename(real, end, NULL);
            g_free(whole);
            return joined;
        }
    }
    return whole;
}

char *ct_path_with_slashes(const char *path) {
    return g_strdelimit(g_strdup(path), "\\", '/');
}

char *ct_comparable_path(const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, NULL), *valid = g_utf8_make_valid(whole, -1);
    return g_strdelimit(g_utf8_strdown(valid, -1), "\\", '/');
}

// A colon names a drive or a hidden stream, and the devices' names hold with any ending.
bool ct_is_ordinary_name(const char *name) {
    return !g_regex_match_simple(":|\\A(CON|CONIN\\$|CONOUT\\$|PRN|AUX|NUL|COM[1-9]|LPT[1-9]) *(\\.|\\z)",
                                 name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

// GLib's cache folder is the web browser's, and its data folder is the local application data.
const char *ct_user_cache_folder(void) {
    return g_get_user_data_dir();
}

int ct_make_unique_file(char *path, int mode) {
    return g_mkstemp_full(path, _O_RDWR | _O_BINARY | _O_NOINHERIT, mode);
}

// A new file takes its folder's permissions, as the old one is likely to have done.
void ct_copy_permissions(G_GNUC_UNUSED int descriptor, G_GNUC_UNUSED const char *from) {
}

// ---- Other programs ----

const char CT_TEMPORARY_VARIABLE[] = "TEMP";

// Windows and GLib would also look in the working folder, where anybody's download may lie.
char *ct_find_program(const char *name) {
    if (g_path_is_absolute(name))
        return g_find_program_in_path(name);
    g_autofree char *own = g_win32_get_package_installation_directory_of_module(NULL);
    g_autofree char *list = g_strjoin(";", own, g_getenv("PATH"), NULL);
    g_auto(GStrv) folders = g_strsplit(list, ";", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_strconcat(*folder, "\\", name, ".exe", NULL);
        if (g_path_is_absolute(*folder) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

void ct_kill_process(int number) {
    enum { MOST_WAIT_MS = 2000 };
    HANDLE process = OpenProcess(PROCESS_TERMINATE | SYNCHRONIZE, false, (DWORD)number);
    if (!process)
        return;
    // Its files cannot be deleted until it has gone.
    if (TerminateProcess(process, 1))
        WaitForSingleObject(process, MOST_WAIT_MS);
    CloseHandle(process);
}

// ---- Signals ----
// Windows calls a console's handler on a thread of its own, and ends the program if that returns false.

static void (*cleaning)(void);
static GMainLoop *_Atomic loop_to_quit;
static atomic_bool is_ending;

static BOOL WINAPI on_console_event(DWORD event) {
    GMainLoop *loop = loop_to_quit;
    // Closing the window ends the program whatever this returns.
    if (loop && (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT)) {
        g_main_loop_quit(loop);
        return true;
    }
    is_ending = true;
    cleaning();
    return false;
}

void ct_catch_fatal_signals(void (*clean_up)(void)) {
    loop_to_quit = NULL;
    if (cleaning)
        return;
    cleaning = clean_up;
    SetConsoleCtrlHandler(on_console_event, true);
}

bool ct_is_ending_by_signal(void) {
    return is_ending;
}

// The reference is kept, as a handler may still be running when the loop has ended.
void ct_quit_on_signals(GMainLoop *loop) {
    loop_to_quit = g_main_loop_ref(loop);
}

// ---- The terminal ----

int ct_terminal_columns(void) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen) ? screen.dwSize.X : -1;
}

bool ct_take_single_keys(bool is_on) {
    static DWORD usual_mode;
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    if (is_on && !GetConsoleMode(input, &usual_mode))
        return false;
    DWORD single =
        (usual_mode & ~(DWORD)(ENABLE_LINE_INPUT | ENABLE_ECHO_INPUT)) | ENABLE_VIRTUAL_TERMINAL_INPUT;
    return SetConsoleMode(input, is_on ? single : usual_mode);
}
